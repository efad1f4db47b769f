import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from kampff.metrics import caught_at, measure, measure_verdicts
from tests import tiny
from tests.conftest import SHARED, needs_shared

TRUTH = [
    {"id": 0, "label": 0, "source": "a", "model": "human"},
    {"id": 1, "label": 1, "source": "a", "model": "old"},
    {"id": 2, "label": 0, "source": "b", "model": "human"},
    {"id": 3, "label": 1, "source": "b", "model": "new"},
    {"id": 4, "label": 1, "source": "c\x1b[2J|", "model": "old"},
]
ANSWERS = [{"id": at, "label": score} for at, score in enumerate([0.1, 0.9, 0.4, 0.3, 0.8])]


@pytest.fixture
def evaluate(kampff, tmp_path):
    def evaluate(answers, truth, *words):
        files = {"answers": answers, "truth": truth}
        paths = (tiny.write_jsonl(tmp_path / f"{name}.jsonl", rows) for name, rows in files.items())
        return kampff("evaluate", *paths, *words)

    return evaluate


@needs_shared
def test_the_figures_are_the_official_evaluators(evaluate):
    cases = tiny.read_jsonl(SHARED / "evaluator-cases" / "cases.jsonl")
    assert cases
    for case in cases:
        truth, answers = (
            [{"id": at, "label": value} for at, value in enumerate(case[part]) if value is not None]
            for part in ("truth", "answers")
        )
        ours = json.loads(evaluate(answers, truth, "--json").stdout)
        assert {name: ours[name] for name in case["expected"]} == case["expected"], case["name"]


@given(st.integers(0, 10_000))
def test_metrics_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    labels, scores = np.arange(200) % 2, rng.random(200).round(1 + seed % 3)
    ours, says = measure(labels, scores) | measure_verdicts(labels, scores), scores > 0.5
    assert ours["roc-auc"] == pytest.approx(reference.roc_auc_score(labels, scores))
    assert ours["macro-f1"] == pytest.approx(reference.f1_score(labels, says, average="macro"))
    for name in ("accuracy", "precision", "recall", "f1"):
        assert ours[name] == pytest.approx(getattr(reference, f"{name}_score")(labels, says))
    flagged, caught, _ = reference.roc_curve(labels, scores, drop_intermediate=False)
    assert caught_at(labels, scores, 0.05) == pytest.approx(caught[flagged <= 0.05].max())


def test_sources_are_averaged_without_their_undefined_figures(evaluate):
    figures = json.loads(evaluate(ANSWERS, TRUTH, "--json").stdout)
    assert [each["roc-auc"] for each in figures["slices"]["source"].values()] == [1, 0, None]
    assert (figures["source-average"]["roc-auc"], figures["roc-auc"]) == (0.5, 0.833)


def test_a_generator_is_set_against_all_humans(evaluate):
    figures = json.loads(evaluate(ANSWERS, TRUTH, "--by", "generator", "--json").stdout)
    by_model = {name: each["roc-auc"] for name, each in figures["slices"]["model"].items()}
    assert by_model == {"human": None, "new": 0.5, "old": 1}


def test_missing_answers_count_as_abstentions_and_the_table_is_plain_text(evaluate):
    result = evaluate(ANSWERS[:3], TRUTH)
    assert result.exit_code == 0
    assert "5 cases; 2 have no answer" in result.stdout
    assert r"| source c\[2J\| " in result.stdout


def test_pairs_are_judged_by_which_text_is_human(evaluate):
    truth = [{"id": "a", "is_human": [True, False]}, {"id": "b", "is_human": [False, True]}]
    answers = [{"id": "a", "is_human": 0.2}, {"id": "b", "is_human": 0.7}]
    assert json.loads(evaluate(answers, truth, "--json").stdout)["confusion"] == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"id": "1", "label": 1}, '"1" at '),
        ({"id": 1, "label": 7}, 'answers.jsonl:6: "label" of id 1 must be a number from 0 to 1'),
        ({"id": 1, "label": float("nan")}, "not NaN"),
        ({"id": 1, "label": "0.5"}, 'not "0.5"'),
        ({"label": 1}, 'answers.jsonl:6: no "id" field'),
    ],
)
def test_a_bad_answer_is_named(evaluate, answer, cause):
    result = evaluate([*ANSWERS, answer], TRUTH, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_files_in_the_wrong_order_are_noticed(evaluate):
    assert "truth.jsonl:1: the truth of id 0 is 0.1" in evaluate(TRUTH, ANSWERS).stderr


def test_a_field_that_the_truth_lacks_is_named(evaluate):
    assert 'no case has a "genre"' in evaluate(ANSWERS, TRUTH, "--by", "genre").stderr


def test_plots_are_drawn(evaluate, tmp_path):
    evaluate(ANSWERS, TRUTH, "--plots", tmp_path / "plots.svg")
    assert all(title in (tmp_path / "plots.svg").read_text() for title in ("ROC", "Reliability"))

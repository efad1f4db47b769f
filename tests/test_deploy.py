import re
import shlex
import subprocess
import sys
import tomllib
from importlib.metadata import requires

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from tira import tira_cli
from typer.testing import CliRunner

from deploy import engines
from deploy.__main__ import TIRA_YML, app
from deploy.answers import check_answers
from deploy.engines import DockerLike, Launch
from deploy.submission import Submission
from kampff.errors import InputError, KampffError
from tests import tiny
from tests.conftest import ROOT

SUBMISSION = Submission.from_yaml(TIRA_YML)


@pytest.fixture
def inputs(tmp_path):
    records = [{"id": 1, "text": tiny.text(0)}, {"id": "b", "text": tiny.text(1)}]
    return tiny.write_jsonl(tmp_path / "my input" / "dataset.jsonl", records).parent


def settings_with(folder, **changes):
    (folder / "tira.yml").write_text(yaml.safe_dump(SUBMISSION.model_dump() | changes))
    return folder / "tira.yml"


def test_tiras_own_parser_takes_the_printed_command(monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(sys, "argv", shlex.split(CliRunner().invoke(app, ["submit"]).stdout))
    parsed = tira_cli.parse_args()
    assert (parsed.path, parsed.task, parsed.dataset) == (
        ".",
        SUBMISSION.task,
        SUBMISSION.smoke_set,
    )
    assert parsed.command == SUBMISSION.command
    assert parsed.build_args.split() == SUBMISSION.build_flags()


def test_start_hands_over_to_tira_cli(monkeypatch):
    calls = []
    monkeypatch.setattr(subprocess, "call", lambda words: calls.append(words) or 3)
    assert CliRunner().invoke(app, ["submit", "--start"]).exit_code == 3
    assert calls[0][0].is_file()
    assert calls[0][1:] == SUBMISSION.tira_cli()[1:]


def test_check_runs_the_submissions_command(bundle_dir, inputs, tmp_path):
    settings = settings_with(tmp_path, build_args={"BUNDLE": str(bundle_dir)})
    result = CliRunner().invoke(app, ["check", str(inputs), "--settings", str(settings)])
    assert (result.exit_code, result.stdout[:15]) == (0, "2 valid answers")


def test_a_command_that_tira_would_break_is_refused(tmp_path):
    with pytest.raises(InputError, match="double quotes"):
        Submission.from_yaml(settings_with(tmp_path, command='run "$inputDataset"'))


@pytest.mark.parametrize(
    "second",
    [("b", float("nan")), ("b", 7.0), ("b", "0.5"), (1, 0.5), ("1", 0.5)],
    ids=str,
)
def test_what_tiras_format_check_lets_through_is_caught(inputs, tmp_path, second):
    rows = [{"id": id_, "label": label} for id_, label in [(1, 0.1), second]]
    output = tiny.write_jsonl(tmp_path / "out" / "predictions.jsonl", rows)
    with pytest.raises(KampffError, match=r"not in \[0, 1\]|do not match"):
        check_answers(inputs, output.parent)


def test_docker_is_asked_for_a_sealed_container(monkeypatch):
    monkeypatch.setattr(engines, "_ask", lambda *words: words)
    words = DockerLike("docker").run("image", Launch(shell_command="go"), SUBMISSION.resources)
    assert {"--network=none", "--read-only", "--cpus=1", "--entrypoint=sh"} < set(words[:-3])
    assert words[-3:] == ("image", "-c", "go")


def test_requirements_are_plain_pins_of_all_that_scoring_needs():
    lines = (ROOT / "requirements.txt").read_text().splitlines()[1:]
    assert all(re.fullmatch(r"[a-z0-9-]+==[\w.]+", line) for line in lines)
    pins = dict(line.split("==") for line in lines)
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    needed += requires("transformers") + requires("scikit-learn")
    for need in (need for need in map(Requirement, needed) if need.marker is None):
        assert pins[canonicalize_name(need.name)] in need.specifier


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_scripts_are_checked_out_without_carriage_returns():
    command = ["git", "check-attr", "eol", "scripts/run.sh", ".ci/run"]
    assert subprocess.check_output(command, cwd=ROOT, text=True).count("eol: lf") == 2

"""The paper's six base models, each as a tiny random model of the same make."""

import io

import numpy as np
import pytest
import sentencepiece
import torch
from sklearn.metrics import roc_auc_score
from transformers import AutoModelForMaskedLM, AutoModelForSequenceClassification

from kampff import Detector
from kampff.members.bases import load_base, pin_base
from kampff.members.encoder import Classifier
from tests import tiny
from train.members import describe
from train.pipeline import Run, train_bundle
from train.recipe import Candidate

LABELS = [index % 2 for index in range(20)]
TEXTS = [tiny.text(label, seed, words=12 + 4 * seed) for seed, label in enumerate(LABELS)]


def deberta(folder):
    """As published: half precision, relative attention, and a sentencepiece model alone."""
    pieces = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(record["text"] for record in tiny.corpus(20)),
        model_writer=pieces,
        vocab_size=40,
        minloglevel=2,
    )
    relative = {"relative_attention": True, "pos_att_type": ["p2c", "c2p"], "position_buckets": 16}
    relative |= {"position_biased_input": False, "share_att_key": True}
    tiny.make_model("deberta-v2", vocab_size=64, **relative).half().save_pretrained(folder)
    (folder / "spm.model").write_bytes(pieces.getvalue())
    return str(folder)


def longformer(folder):
    windows = [8] * tiny.LAYERS
    return tiny.make_base(
        folder, "longformer", attention_window=windows, max_position_embeddings=4098
    )


def ready_made_detector(folder, labels):
    head = {"auto": AutoModelForSequenceClassification, "id2label": dict(enumerate(labels))}
    return tiny.make_base(folder, "roberta", **head)


MAKERS = {
    "deberta-v3": deberta,
    "xlm-roberta": lambda folder: tiny.make_base(folder, "xlm-roberta", auto=AutoModelForMaskedLM),
    "openai-detector": lambda folder: ready_made_detector(folder, ["Fake", "Real"]),
    "radar": lambda folder: ready_made_detector(folder, ["LABEL_0", "LABEL_1"]),
    "bert": lambda folder: tiny.make_base(folder, "bert", auto=AutoModelForMaskedLM),
    "longformer": longformer,
}


@pytest.mark.parametrize("name", MAKERS)
def test_it_learns_that_higher_means_machine_and_ignores_its_batch(name, corpus_file, tmp_path):
    base = MAKERS[name](tmp_path / "base")
    candidate = tiny.candidate(name, base, pooling="first", layers=2, steps=50)
    recipe = tiny.recipe([candidate], memory={"gradient_checkpointing": True})
    train_bundle(recipe, Run(corpus_file, tmp_path / "bundle", device="cpu"))
    detector = Detector.load(tmp_path / "bundle", device="cpu")
    logits = detector.weigh(TEXTS).logits
    assert roc_auc_score(LABELS, logits) > 0.9
    assert np.vstack([detector.weigh([t]).logits for t in TEXTS]) == pytest.approx(logits, abs=1e-4)


def test_deberta_is_loaded_in_full_precision_with_its_own_pieces(tmp_path):
    model, tokenizer = load_base(pin_base(deberta(tmp_path), None, None))
    assert len(set(tokenizer(tiny.text(0))["input_ids"])) > 8
    assert model.dtype == torch.float32


@pytest.mark.parametrize("tokens", [10, 511, 513, 1025, 4096])
def test_longformers_first_token_sees_the_last(tmp_path, tokens):
    settings = {"frozen_layers": 1, "pooling": "first", "max_tokens": 4096}
    spec = describe(Candidate(name="long", base=longformer(tmp_path), **settings))
    network = Classifier(spec).eval().double()
    body = "the " * (tokens - 3)
    token_ids = network.tokenize([f"{body} kitchen", f"{body} tapestry"])
    assert len(token_ids[0]) == tokens
    states = []
    network.encoder.register_forward_hook(lambda _, __, out: states.append(out[0][0, 0]))
    for ids in token_ids:
        network([ids])
    assert not torch.equal(*states)

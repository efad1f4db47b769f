"""Tiny random base models, and a synthetic task that they can learn."""

import json
import random
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from train.recipe import Recipe

COMMON = ["the", "and", "with", "that", "from", "which", "would", "there", "people", "about"]
OWN_WORDS = [
    ["kitchen", "yesterday", "brother", "laughed", "weather", "shouting"],
    ["tapestry", "furthermore", "landscape", "insights", "showcasing", "throughout"],
]
SPECIAL = ["[CLS]", "[PAD]", "[SEP]", "[UNK]"]
LAYERS = 3


def text(label, seed=0, words=60):
    rng = random.Random(f"{label}/{seed}")
    return " ".join(rng.choices(COMMON + OWN_WORDS[label], k=words))


def corpus(size=160):
    return [
        {
            "id": index,
            "text": text(index % 2, seed=1000 + index),
            "label": index % 2,
            "source": f"source-{index // 2 % 4}",
            "group": f"group-{index // 2}",
        }
        for index in range(size)
    ]


def write_jsonl(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def make_model(architecture, vocab_size, auto=AutoModel, **changes):
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        architecture,
        vocab_size=vocab_size,
        hidden_size=16,
        intermediate_size=32,
        num_attention_heads=2,
        num_hidden_layers=LAYERS,
        max_position_embeddings=130,
        pad_token_id=1,
        **dict.fromkeys(["bos_token_id", "cls_token_id"], 0),
        **dict.fromkeys(["eos_token_id", "sep_token_id"], 2),
    )
    config.update(changes)
    return auto.from_config(config)


def make_base(folder, architecture="bert", **changes):
    vocabulary = [*SPECIAL, *COMMON, *OWN_WORDS[0], *OWN_WORDS[1]]
    tokenizer = Tokenizer(models.WordLevel({w: i for i, w in enumerate(vocabulary)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        model_input_names=["input_ids", "attention_mask"],
        **dict(zip(["cls_token", "pad_token", "sep_token", "unk_token"], SPECIAL, strict=True)),
    ).save_pretrained(folder)
    make_model(architecture, len(vocabulary), **changes).save_pretrained(folder)
    return str(folder)


def candidate(name, base, **changes):
    settings = {"frozen_layers": 1, "max_tokens": 128, "steps": 30, "batch_size": 8}
    return {"name": name, "base": base, "learning_rate": 0.01, **settings, **changes}


def recipe(candidates, **changes):
    settings = {
        "reading": {"min_words": 10, "window_words": 30, "max_windows": 3},
        "sampling": {"crop_words": [15, 30]},
        "held_out": {"texts": 60, "crop_words": [20, 60]},
        "candidates": candidates,
        "keep": len(candidates),
        "meta_model": {"estimators": 5, "c": 1},
    }
    return Recipe.model_validate(settings | changes)

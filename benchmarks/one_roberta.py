"""The single model that users would otherwise run. Its head is random: only its speed counts."""

import json
import sys
from pathlib import Path

import torch
from transformers import logging, pipeline

if __name__ == "__main__":
    dataset, output_dir = map(Path, sys.argv[1:])
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    classify = pipeline("text-classification", "FacebookAI/roberta-base", dtype=torch.float32)
    texts = [json.loads(line)["text"] for line in dataset.read_text().splitlines()]
    answers = classify(texts, truncation=True, max_length=512)
    (output_dir / "answers.json").write_text(json.dumps(answers))

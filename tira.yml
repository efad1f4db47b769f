# TIRA itself reads no settings file: `python -m deploy` reads this one. See docs/tira.md.
task: generative-ai-authorship-verification-panclef-2026
smoke_set: pan26-generative-ai-detection-smoke-test-20260330-training
command: python3 /app/predict.py $inputDataset/dataset.jsonl $outputDir

# The class to choose on TIRA's site. Local checks run within it.
resources:
  cores: 1
  memory_gb: 10

build_args:
  BUNDLE: models/default
  TORCH: cpu  # cu126 for any of TIRA's GPUs

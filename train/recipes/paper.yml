# The system of Pudasaini et al., for a GPU with 24 GB; see docs/study.md. The paper gives no
# hyperparameters, so those here are ours.
reading:
  # One window a text, which each model cuts at its own limit.
  window_words: 3000
  max_windows: 1

sampling: {crop_words: [3000, 3000]}
held_out: {texts: 5000, crop_words: [3000, 3000]}
memory: {micro_batch: 4, gradient_checkpointing: true}

candidates:
  - &like-deberta
    name: deberta-v3-large
    base: microsoft/deberta-v3-large
    frozen_layers: 5
    pooling: first
    steps: 3000
    batch_size: 16
    learning_rate: 1.0e-5
  - {<<: *like-deberta, name: xlm-roberta-large, base: FacebookAI/xlm-roberta-large}
  - {<<: *like-deberta, name: openai-detector, base: openai-community/roberta-large-openai-detector}
  # The paper names lmsys/vicuna-7b-v1.5, the generator that this detector was trained against.
  - {<<: *like-deberta, name: radar, base: TrustSafeAI/RADAR-Vicuna-7B}
  - {<<: *like-deberta, name: multilingual-bert, base: google-bert/bert-base-multilingual-cased}
  - {<<: *like-deberta, name: longformer, base: allenai/longformer-base-4096, max_tokens: 4096}
keep: 5

meta_model: {kind: bagging-svc, inputs: probabilities, kernel: rbf, c: 1}

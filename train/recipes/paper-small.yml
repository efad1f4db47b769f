# The paper's method at a size for two cores: the lower layers of small models, half of them frozen.
reading: {window_words: 64, max_windows: 1, languages: [en]}

curation:
  drop:
    model: [gpt2-xl, gpt-neo-2.7B, gpt-j-6B, gpt-neox-20b, opt-2.7b, davinci, text-babbage-001,
            text-curie-001, bloomz-7b, flan-t5-11b, flan-t5-xxl]

sampling: {crop_words: [40, 50]}
held_out: {texts: 500, crop_words: [64, 64]}

candidates:
  - &like-roberta
    name: roberta
    base: FacebookAI/roberta-base
    layers: 2
    frozen_layers: 1
    steps: 80
    learning_rate: 2.0e-4
  - {<<: *like-roberta, name: distilroberta, base: distilbert/distilroberta-base}
  - {<<: *like-roberta, name: bert-cased, base: google-bert/bert-base-cased}
  - {<<: *like-roberta, name: modernbert, base: answerdotai/ModernBERT-base}
  - {<<: *like-roberta, name: e5-small, base: intfloat/e5-small-v2, layers: 4, frozen_layers: 2}
  - {<<: *like-roberta, name: minilm, base: sentence-transformers/all-MiniLM-L6-v2, layers: 4,
     frozen_layers: 2}
keep: 5

meta_model: {kind: bagging-svc, inputs: probabilities, kernel: rbf, c: 1}

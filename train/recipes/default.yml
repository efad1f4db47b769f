# Rebuilds models/default. docs/training.md explains each setting.
reading:
  languages: [en]

curation:
  drop:
    # Models from before 2023 write like careless people, so they teach "careless means machine".
    model: [gpt2-xl, gpt-neo-2.7B, gpt-j-6B, gpt-neox-20b, opt-2.7b, davinci, text-babbage-001,
            text-curie-001, bloomz-7b, flan-t5-11b, flan-t5-xxl]
    # These put errors into machine texts only.
    attack: [adversarial_character, adversarial_word, adversarial_character_word]
  cut_openings:
    - '(?i)\s*(sure|okay|certainly|of course|here is|here.s|here are)\b[^\n:]{0,200}:'
    - '(?i)[\s*#]*title:[^\n]{0,150}\n'
  # In these sources a machine continues about 30 tokens of a human text.
  skip_words: {adadetect: 30, evobench: 30, fastdetect: 30, glimpse: 30, imbd: 30, lastde: 30}
  # These genres have only human texts left.
  merge_genres: {other: essay, wiki: news}

sampling:
  crop_words: [40, 100]
  genre_weights: {essay: 1.6, review: 0.5, science: 1.2}
  source_weights: {slopscore: 2, outfox: 1.5, l2r: 1.5, mimicry_victorian: 1.5}
  augmentation: {typos: 0.2, lower_case: 0.04, dropped_punctuation: 0.08, shuffled_sentences: 0.08}

held_out:
  sources: [argugpt, gum, lastde, longform, mimicry_austen, mimicry_mill, oa_stm, wikinews]
  texts: 1200
  unseen_share: 0.65
  crop_words: [50, 220]

# Sized for two cores, slowest first so that two workers finish together.
candidates:
  - {name: roberta, base: FacebookAI/roberta-base, layers: 8, frozen_layers: 4,
     revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b,
     adapter_rank: 16, learning_rate: 1.0e-3, steps: 900}
  - {name: distilroberta, base: distilbert/distilroberta-base, layers: 5, frozen_layers: 1,
     revision: fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b,
     adapter_rank: 16, learning_rate: 1.0e-3, steps: 750}
  - {name: modernbert, base: answerdotai/ModernBERT-base, layers: 10, frozen_layers: 5,
     revision: 8949b909ec900327062f0ebf497f51aef5e6f0c8,
     adapter_rank: 16, learning_rate: 1.0e-3, steps: 450}
  - {name: e5-small, base: intfloat/e5-small-v2, layers: 8, frozen_layers: 2,
     revision: ffb93f3bd4047442299a41ebb6fa998a38507c52,
     adapter_rank: 16, learning_rate: 1.5e-3, steps: 500}
  - {name: minilm, base: sentence-transformers/all-MiniLM-L6-v2, frozen_layers: 1,
     revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41,
     adapter_rank: 16, learning_rate: 1.5e-3, steps: 500}
  - {name: bert-cased, base: google-bert/bert-base-cased, layers: 4, frozen_layers: 2,
     revision: cd5ef92a9fb2f889e972770a36d4ed042daf221e,
     adapter_rank: 16, learning_rate: 1.0e-3, steps: 250}
keep: 5

ngrams: {crops: 300000, c: 5}

calibration: {full_words: 150, max_false_alarms: 0.02}

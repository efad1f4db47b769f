# Rebuilds models/default. docs/training.md explains each setting.
reading:
  languages: [en]
  max_windows: 8  # encoders read so many only where the cascade is undecided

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
  texts: 1600
  unseen_share: 0.65
  crop_words: [50, 220]

# Sized for two cores with bf16, slowest first so that two workers finish together.
candidates:
  - {name: roberta, base: FacebookAI/roberta-base, layers: 9, frozen_layers: 3,
     revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b,
     adapter_rank: 16, learning_rate: 8.0e-4, steps: 3300}
  - {name: modernbert, base: answerdotai/ModernBERT-base, layers: 12, frozen_layers: 5,
     revision: 8949b909ec900327062f0ebf497f51aef5e6f0c8,
     adapter_rank: 16, learning_rate: 1.0e-3, steps: 2400}
  - {name: distilroberta, base: distilbert/distilroberta-base, layers: 5, frozen_layers: 1,
     revision: fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b,
     adapter_rank: 16, learning_rate: 1.0e-3, steps: 2600}
  - {name: e5-small, base: intfloat/e5-small-v2, layers: 8, frozen_layers: 2,
     revision: ffb93f3bd4047442299a41ebb6fa998a38507c52,
     adapter_rank: 16, learning_rate: 1.5e-3, steps: 4500}
  - {name: minilm, base: sentence-transformers/all-MiniLM-L6-v2, frozen_layers: 1,
     revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41,
     adapter_rank: 16, learning_rate: 1.5e-3, steps: 2000}
  - {name: bert-cased, base: google-bert/bert-base-cased, layers: 5, frozen_layers: 2,
     revision: cd5ef92a9fb2f889e972770a36d4ed042daf221e,
     adapter_rank: 16, learning_rate: 1.0e-3, steps: 1200}
keep: 5

ngrams: {crops: 300000, c: 5}

# The members agree closely, so a larger c gives the weaker ones negative weights.
meta_model: {c: 0.003}

# Strict, because short texts and genres that the corpus lacks are flagged several times as often.
calibration: {full_words: 150, max_false_alarms: 0.005}

cascade:
  - {members: [e5-small, ngrams], windows: 2, risk: 0.005}
  - {members: [roberta, e5-small, ngrams], windows: 4, risk: 0.005}

card_notes: |
  docs/results.md in Kampff's repository has figures on texts from other publishers, and the cases
  in which this bundle fails.

  ## Credits and licences

  Kampff's code is under the MIT licence. A bundle holds trained weights and no text. The base
  models come from the Hugging Face hub, and an image that bakes them in passes them on under their
  own licences:

  - MIT: FacebookAI/roberta-base and intfloat/e5-small-v2.
  - Apache-2.0: distilbert/distilroberta-base, answerdotai/ModernBERT-base,
    sentence-transformers/all-MiniLM-L6-v2 and google-bert/bert-base-cased.

  The texts and their labels are the work of the publishers below; repositories are on GitHub.
  **Many state no licence, BiScope has also been published as non-commercial, and no repository's
  licence covers the news, reviews and stories of others inside it.** So treat these weights as a
  research artefact: we cannot grant rights for commercial use. For that, train on your own corpus.

  | source | credit | repository | licence, as stated |
  | --- | --- | --- | --- |
  | adadetect | Zhou et al., AdaDetectGPT, 2025 | Mamba413/AdaDetectGPT | none |
  | argugpt | Liu et al., ArguGPT, 2023 | huhailinguist/ArguGPT | none |
  | biscope | Guo et al., BiScope, 2024 | MarkGHX/BiScope | CC BY-SA 4.0; CC BY-NC-ND 4.0 in another version |
  | detectrl, detectrl_unpaired | Wu et al., DetectRL, 2024 | NLP2CT/DetectRL | none |
  | evobench | EvoBench (happy-Moer) | innerfirexy/EvoBench, a copy | MIT in the README only |
  | fastdetect | Bao et al., Fast-DetectGPT, 2024 | baoguangsheng/fast-detect-gpt | MIT |
  | gecscore | Wu et al., GECScore, 2024 | NLP2CT/GECScore | Apache-2.0 by a badge only |
  | glimpse | Bao et al., Glimpse, 2025 | baoguangsheng/glimpse | MIT |
  | gum | Zeldes, the GUM corpus, 2017 | amir-zeldes/gum | CC BY and CC BY-SA, by genre |
  | imbd | Imitate Before Detect, 2025 | Jiaqi-Chen-00/ImBD | Apache-2.0 |
  | l2r | Hao et al., Learning to Rewrite, 2024 | ranhli/l2r_data | CC BY 3.0 |
  | lastde | Xu et al., Lastde, 2025 | TrustMedia-zju/Lastde_Detector | none |
  | longform | EQ-Bench | EQ-bench/longform-writing-bench | MIT in the README only |
  | mimicry | rao-samarth; Project Gutenberg | rao-samarth/human-or-ai | none |
  | mimicry_austen | VIDYAKAARTHIKA-A; Project Gutenberg | VIDYAKAARTHIKA-A/ghost_in_the_machine | MIT |
  | mimicry_essays | orbi8r; Project Gutenberg | orbi8r/preprecog | none |
  | mimicry_mill | moonIsHere11; Project Gutenberg | moonIsHere11/precog_task | none |
  | mimicry_twain | S. Yogansh; Project Gutenberg | yoimdepressed/precog | none |
  | mimicry_victorian | Venom150204 and zacharias1219 | Venom150204/ghost-in-the-machine-, zacharias1219/the-ghost-in-the-machine-precog-task | none |
  | novels | Computational Stylistics Group | computationalstylistics/100_english_novels | none |
  | oa_stm | Elsevier Labs and the articles' authors | elsevierlabs/OA-STM-Corpus | CC BY |
  | openstax | OpenStax College; copies by philschatz | philschatz/economics-book, sociology-book, us-history-book | CC BY 3.0 or 4.0 |
  | outfox | Koike, Kaneko and Okazaki, OUTFOX, 2024; essays from the Feedback Prize | ryuryukke/OUTFOX | Apache-2.0 |
  | slopscore | Sam Paech, 2025 | sam-paech/slop-score | MIT |
  | sotu | State of the Union addresses, compiled by the stdlib authors | stdlib-js/datasets-sotu | public domain, PDDL 1.0, CC0 |
  | standardebooks | Standard Ebooks and its contributors | standardebooks (ten books) | US public domain, CC0 |
  | wikinews | Wikinews contributors; collected by vanatteveldt | vanatteveldt/wikinews | CC BY 2.5 |

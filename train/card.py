"""Write a bundle's model card from what training measured."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import yaml
from scipy.special import expit

from kampff.arrays import Floats
from kampff.ensemble import Ensemble
from kampff.members import all_logits
from kampff.metrics import measure
from kampff.tables import markdown_table
from train.corpus import Row
from train.members import TrainedMember
from train.recipe import Recipe
from train.splits import HeldOutText

FIGURES = ("roc-auc", "mean", "flagged", "caught")
CARD = """\
# Model card

A Kampff bundle: {count} members under a `{kind}` meta-model. `python -m train` wrote this card.

## Figures

Measured on {held_out} held-out texts that no member trained on, {unseen} of them from sources that
no member saw. `mean` is PAN's, `flagged` is the share of human texts above 0.5 and `caught` that of
machine texts. A member's score is the sigmoid of its logit, uncalibrated. The ensemble's margins
are cross-validated, but the same texts chose the members and set the 0.5 line, so expect less
elsewhere.

{figures}

## Data

Texts by source, after curation. Members read random crops of the training texts.

{data}

## Limits

- A score is evidence, not proof. Do not act against a person on a score alone.
- Texts under {min_words} words get exactly 0.5. {languages}
- Genres, generators and kinds of writer that the data lacks are judged less well.

{notes}

## Settings

```yaml
{settings}```
"""


def write_card(
    recipe: Recipe,
    ensemble: Ensemble,
    training: Sequence[Row],
    held_out: Sequence[HeldOutText],
    trained: Sequence[TrainedMember],
    scores: Floats,
) -> str:
    labels = np.array([text.label for text in held_out])
    texts = [text.windows for text in held_out]
    figures: list[list[object]] = [
        [member.spec.name, member.spec.summary, kept, *_figures(labels, expit(logits))]
        for member, logits in zip(trained, all_logits(trained, texts).T, strict=True)
        for kept in ["yes" if member.spec in ensemble.members else "no"]
    ]
    figures.append(["ensemble", "", "", *_figures(labels, scores)])
    unseen = np.array([text.is_unseen for text in held_out])
    if len(set(labels[unseen])) == 2:
        figures.append(
            ["ensemble", "unseen sources", "", *_figures(labels[unseen], scores[unseen])]
        )
    languages = ", ".join(ensemble.reading.languages or ())
    settings = recipe.model_dump(mode="json", exclude={"card_notes"})
    return CARD.format(
        count=len(ensemble.members),
        kind=recipe.meta_model.kind,
        held_out=len(held_out),
        unseen=unseen.sum(),
        figures=markdown_table(["member", "base", "kept", *FIGURES], figures),
        data=_data_table(training, held_out),
        min_words=ensemble.reading.min_words,
        languages=f"So do texts in any language but: {languages}." if languages else "",
        notes=recipe.card_notes.strip(),
        settings=yaml.safe_dump(settings, sort_keys=False, default_flow_style=None, width=96),
    )


def _figures(labels: Iterable[int], scores: Floats) -> list[float]:
    measured = measure(list(labels), scores)
    return [measured[name] for name in FIGURES]


def _data_table(training: Sequence[Row], held_out: Sequence[HeldOutText]) -> str:
    parts: tuple[Sequence[Row | HeldOutText], ...] = (training, held_out)
    counts = [Counter((text.source, text.label) for text in part) for part in parts]
    return markdown_table(
        ["source", "training, human", "training, machine", "held out, human", "held out, machine"],
        [
            [source or "(unnamed)", *(count[source, label] for count in counts for label in (0, 1))]
            for source in sorted({source for count in counts for source, _ in count})
        ],
    )

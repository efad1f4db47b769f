"""Write the study's findings as Markdown, JSON and a plot."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from matplotlib.figure import Figure

from kampff.files import write_whole
from kampff.tables import markdown_table
from train.study.findings import METRICS, Findings, Table

INTRODUCTION = """\
# The study

Figures are pooled over each set, with 95% bootstrap intervals over its texts. They leave out the
luck of training, as each member is trained once. A member's score is the sigmoid of its logit. A
`full` member has no frozen layer; ensembles use the frozen ones, and are calibrated. On the
validation set they are cross-validated, but that set also ranked the members. Differences are
paired, and those of ensembles are at the size that the recipe keeps.

![F1 of each system](study.png)"""


def write_report(findings: Sequence[Findings], out: Path) -> None:
    parts = [INTRODUCTION]
    for number, found in enumerate(findings, start=1):
        parts.append(f"## Set {number}")
        parts.append(markdown_table(["name", "texts"], [[found.name, found.texts]]))
        parts.append(_markdown("member", found.members))
        parts.append(_markdown("ensemble", found.ensembles))
        parts.append(_markdown("difference", found.differences))
    write_whole(out / "study.md", ("\n\n".join(parts) + "\n").encode())
    write_whole(out / "study.json", json.dumps(list(map(asdict, findings)), indent=2).encode())
    _plot(findings).savefig(out / "study.png")


def _markdown(heading: str, table: Table) -> str:
    rows = (
        [name, *(f"{e.value:.3f} ({e.low:.3f}, {e.high:.3f})" for e in estimates.values())]
        for name, estimates in table.items()
    )
    return markdown_table([heading, *METRICS], rows)


def _plot(findings: Sequence[Findings]) -> Figure:
    rows = len(findings[0].members) + len(findings[0].ensembles)
    figure = Figure(figsize=(2 + 3.5 * len(findings), 1 + 0.22 * rows), layout="constrained")
    panels = figure.subplots(1, len(findings), sharey=True, squeeze=False)[0]
    for axes, found in zip(panels, findings, strict=True):
        for table, colour in ((found.members, "C0"), (found.ensembles, "C1")):
            f1 = [estimates["f1"] for estimates in table.values()]
            axes.plot([each.value for each in f1], list(table), "o", color=colour)
            axes.hlines(list(table), [each.low for each in f1], [each.high for each in f1], colour)
        axes.set_title(found.name, parse_math=False)
        axes.set_xlabel("F1")
        axes.grid(alpha=0.3)
    panels[0].invert_yaxis()
    return figure

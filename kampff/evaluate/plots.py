"""Draw how well a run ranks its texts, and how far its scores are probabilities."""

from pathlib import Path

from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_curve

from kampff.errors import InputError
from kampff.evaluate.join import Joined


def draw(run: Joined, path: Path) -> None:
    """The file's ending picks its format."""
    if len(set(run.labels)) < 2:
        raise InputError(f"{path}: the plots need cases of both classes")
    figure = Figure(figsize=(9, 4.2), layout="constrained")
    roc, reliability = figure.subplots(1, 2)
    flagged, caught, _ = roc_curve(run.labels, run.scores)
    roc.plot(flagged, caught)
    roc.set(title="ROC", xlabel="share of humans flagged", ylabel="share of machines caught")
    machines, scores = calibration_curve(run.labels, run.scores, n_bins=10)
    reliability.plot(scores, machines, marker="o")
    reliability.set(title="Reliability", xlabel="mean score in bin", ylabel="share of machines")
    for axes in (roc, reliability):
        axes.plot([0, 1], [0, 1], color="grey", linestyle=":")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        figure.savefig(path)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error

"""Read a meta-model's pickle without letting it import what it likes."""

import pickle
from pathlib import Path
from typing import Any

from kampff.errors import BundleError

ALLOWED = frozenset(
    {
        "numpy._core.multiarray._reconstruct",
        "numpy._core.multiarray.scalar",
        "numpy._core.numeric._frombuffer",
        "numpy.dtype",
        "numpy.ndarray",
        "sklearn.ensemble._bagging.BaggingClassifier",
        "sklearn.svm._classes.SVC",
    }
)


class _AllowListUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" not in ALLOWED:
            raise pickle.UnpicklingError(f"it names {module}.{name}, which is not allowed")
        return super().find_class(module, name)


def unpickle(path: Path) -> object:
    with path.open("rb") as file:
        try:
            return _AllowListUnpickler(file).load()
        except Exception as error:  # pickle documents no limit to what bad data may raise
            raise BundleError(f"{path}: refused: {error}") from error

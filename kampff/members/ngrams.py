"""A linear model over the hashed word and punctuation n-grams of a window."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize

from kampff.arrays import Floats, Tensors
from kampff.errors import BundleError
from kampff.manifest import NgramSpec


def find_ngrams(spec: NgramSpec, windows: Iterable[str]) -> csr_matrix:
    """A row of ones and zeros for each window."""
    return HashingVectorizer(
        token_pattern=r"\w+(?:'\w+)?|[^\w\s]",
        ngram_range=(1, spec.longest),
        n_features=spec.buckets,
        binary=True,
        alternate_sign=False,
        norm=None,
    ).transform(windows)


def weigh_ngrams(found: csr_matrix, idf: Floats) -> csr_matrix:
    return normalize(found.multiply(idf).tocsr())


class NgramMember:
    def __init__(self, spec: NgramSpec, tensors: Tensors) -> None:
        shapes = {name: tensor.shape for name, tensor in tensors.items()}
        if shapes != {"idf": (spec.buckets,), "weights": (spec.buckets,), "bias": (1,)}:
            raise BundleError(f"member {spec.name}: tensors {shapes} do not fit its description")
        self._spec = spec
        self._idf, self._weights, self._bias = (
            tensors[name].astype(np.float64) for name in ("idf", "weights", "bias")
        )

    def logits(self, windows: Sequence[str]) -> Floats:
        features = weigh_ngrams(find_ngrams(self._spec, windows), self._idf)
        return np.asarray(features @ self._weights + self._bias)

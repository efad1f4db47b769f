"""Fit the n-gram member, which is cheap enough to read far more crops than an encoder."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from kampff.arrays import Tensors
from kampff.manifest import NgramSpec
from kampff.members.ngrams import find_ngrams, weigh_ngrams
from train.recipe import Ngrams
from train.sampling import CropSampler

CROPS_PER_LENGTH = 16


def fit_ngrams(spec: NgramSpec, settings: Ngrams, sampler: CropSampler, seed: int) -> Tensors:
    batches = [
        sampler.batch(CROPS_PER_LENGTH, f"{seed}/{spec.name}/{start}")
        for start in range(0, settings.crops, CROPS_PER_LENGTH)
    ]
    found = find_ngrams(spec, (crop for crops, _ in batches for crop in crops))
    idf = 1 + np.log((1 + found.shape[0]) / (1 + found.getnnz(axis=0)))
    model = LogisticRegression(C=settings.c, solver="liblinear", dual=True, random_state=seed)
    model.fit(weigh_ngrams(found, idf), [label for _, labels in batches for label in labels])
    return {"idf": idf, "weights": model.coef_[0], "bias": model.intercept_}

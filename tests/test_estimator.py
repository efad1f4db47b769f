import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import TunedThresholdClassifierCV, cross_val_score
from sklearn.pipeline import make_pipeline

from kampff.estimator import KampffClassifier
from tests.test_detector import LABELS, TEXTS


def test_scikit_learns_tools_accept_it(bundle_dir):
    pipeline = make_pipeline(KampffClassifier(bundle_dir))
    assert cross_val_score(pipeline, TEXTS, LABELS, cv=2, scoring="roc_auc").tolist() == [1, 1]
    tuned = TunedThresholdClassifierCV(KampffClassifier(bundle_dir), cv=2).fit(TEXTS, LABELS)
    assert tuned.score(TEXTS, LABELS) > 0.9


def test_it_gives_the_detectors_scores(bundle_dir, detector):
    classifier = KampffClassifier(bundle_dir, device="cpu")
    with pytest.raises(NotFittedError):
        classifier.predict(TEXTS)
    assert classifier.fit().predict_proba(TEXTS)[:, 1].tolist() == detector.score(TEXTS)
    assert classifier.predict([*TEXTS, "short"]).tolist() == [*LABELS, 0]

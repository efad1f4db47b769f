"""Explain each case, and write the result as JSON or as one self-contained page."""

import json
import logging
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from hashlib import sha256
from importlib.resources import files

import jinja2
from tqdm import tqdm

from kampff.cases import Case
from kampff.explain.explainer import NOT_SURE, Explainer, Explanation

CAUTION = "A score is evidence, not proof. Do not act against anyone on a score alone."

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Report:
    caution: str
    min_words: int
    held_out_humans: int
    texts: list[Explanation]
    faults: list[str]

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=2)

    def as_page(self) -> bytes:
        template, style, script = (
            files(__package__).joinpath(f"report.{kind}").read_text(encoding="utf-8")
            for kind in ("html", "css", "js")
        )
        environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
        page = environment.from_string(template).render(
            report=self,
            not_sure=NOT_SURE,
            style=style,
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
        return page.encode(errors="xmlcharrefreplace")  # for lone surrogates


def build_report(explainer: Explainer, cases: Iterable[Case]) -> Report:
    texts, faults = [], []
    for case in tqdm(cases, unit=" texts", disable=None):
        if case.fault:
            faults.append(f"{case.place}: {case.fault}")
            logger.error("%s", faults[-1])
        if case.id is not None:
            texts.append(explainer.explain(case))
    min_words = explainer.manifest.reading.min_words
    return Report(CAUTION, min_words, len(explainer.human_scores), texts, faults)

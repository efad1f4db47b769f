import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests import tiny

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
MARKUP = '</div></script><script>document.title="ran"</script><img src="x.png">{{ 7 * 7 }}'
RECORDS = [
    {"id": MARKUP, "text": f"{MARKUP} {tiny.text(0)}"},
    {"id": 2, "text": f"{tiny.text(1)} {'x' * 500} cаt"},
    {"id": "short\ud800", "text": "<img src=x>"},
]

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, kampff, tmp_path):
    source, report = tiny.write_jsonl(tmp_path / "in.jsonl", RECORDS), tmp_path / "report.html"
    assert kampff("explain", source, "--output", report).exit_code == 0
    page, events = browser.new_page(), []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.goto(report.as_uri())
    yield page
    assert events == [report.as_uri()], "the page asked for more, or logged an error"


def test_texts_and_ids_stay_text(page):
    assert page.locator(".text").all_text_contents() == [record["text"] for record in RECORDS]
    assert page.locator(".id").all_text_contents() == [MARKUP, "2", "short\ufffd"]
    assert (page.title(), page.locator("img").count()) == ("Kampff report", 0)


def test_texts_sort_by_score(page):
    human, machine, short = "likely human-written", "likely machine-written", "too short"
    for order, verdicts in [
        ("highest", [machine, short, human]),
        ("lowest", [human, short, machine]),
        ("input", [human, machine, short]),
    ]:
        page.select_option("#order", order)
        assert page.locator(".verdict").all_text_contents() == verdicts


def test_the_evidence_shows_on_a_narrow_screen(page):
    page.set_viewport_size({"width": 360, "height": 700})
    second = page.locator("main details").nth(1)
    second.locator("summary").click()
    assert second.locator("mark").first.is_visible()
    for part in ("human texts held out", "ngrams", "cyrillic small letter a"):
        assert part in second.inner_text()
    assert "not proof" in page.inner_text(".caution")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

import random
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kampff.text.lookalikes import imitated_letters
from kampff.text.normalise import STEPS, normalise

PROSE = (
    "\"I can't say,\" Ivy told the well-known judge -- twice. It's a copy of the boys' map "
    '(drawn in 1901), so "keep it dry"; a cop may see... or not! Mr. Ames paid 3.5% more.'
)


@pytest.mark.parametrize(
    ("step", "before", "after"),
    [
        ("invisibles", "a\u200bb\u00adc\x00\ud800\ufe0f\nd\u2028e", "abc d e"),
        ("look-alikes", "Іt is а сору of 𝐦у mаp", "It is a copy of my map"),
        ("quotes", "“It’s ‘it' s’,” I do n't say", " It's  it's ,  I don't say"),
        ("compatibility", "ﬁne…", "fine..."),
        ("markdown", "## A **b** _c_", "  A  b   c "),
        ("dashes", "a—b c--d 1–2 well- known", "a - b c - d 1-2 well-known"),
        (
            "spacing",
            " end.Next , a,b ( c ) U.S. 1,000 . . .so ",
            "end. Next, a, b (c) U.S. 1,000... so",
        ),
    ],
)
def test_a_step_keeps_the_meaning_that_saved_bundles_rely_on(step, before, after):
    assert STEPS[step](before) == after


@pytest.mark.parametrize(
    "copy",
    [
        PROSE.replace(' "', " “").replace('"', "”").replace("'", "’"),
        PROSE.replace('"', "'"),
        PROSE.replace(' "', " « ").replace('"', " »"),
        PROSE.replace(" -- ", "—").replace("...", "…"),
        PROSE.replace("twice. It's", "twice.It' s"),
        PROSE.replace("judge", "**judge**").replace(" ", "\u00a0"),
        PROSE.replace(". ", ".\r\n\r\n"),
    ],
)
def test_typography_leaves_no_trace(copy):
    assert normalise(copy) == normalise(PROSE)


@given(st.integers(12, 120))
def test_wrapping_leaves_no_trace(width):
    assert normalise(textwrap.fill(PROSE, width)) == normalise(PROSE)


@given(st.integers(), st.floats(0, 1))
def test_lookalikes_and_invisibles_leave_no_trace(seed, rate):
    rng = random.Random(seed)
    twins = dict(zip("aceopxyisIAMl", "асеорхуіѕІΑΜⅼ", strict=True))
    disguised = "".join(
        twins.get(char, char) + rng.choice("\u200b\u200d\u2060\ufeff")
        if rng.random() < rate
        else char
        for char in PROSE
    )
    assert normalise(disguised) == normalise(PROSE)


@pytest.mark.parametrize("passage", ["а он сказал, что рос у моря", "ο λόγος και το έργο"])
def test_real_passages_in_other_scripts_stay(passage):
    text = f"She wrote {passage} and left"
    assert normalise(text) == text


def test_lookalikes_fold_to_single_ascii_letters():
    assert len(imitated_letters()) > 1000
    assert all(len(to) == 1 and to.isascii() and to.isalpha() for to in imitated_letters().values())


@given(st.text(st.characters() | st.sampled_from(" .,'-\n\ud800")))
def test_any_text_becomes_one_line_of_valid_unicode(text):
    result = normalise(text)
    assert result.encode().decode() == " ".join(result.split())

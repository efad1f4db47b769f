import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from kampff.text.reading import MAX_WORD_LENGTH, Reading
from kampff.text.windows import split_evenly, spread

ENGLISH = "The river had risen in the night, and nobody in the village could cross it. " * 4
GERMAN = "Der Fluss war in der Nacht gestiegen, und niemand im Dorf konnte ihn noch queren. " * 4


@given(st.integers(1, 600), st.integers(1, 120))
def test_windows_hold_each_word_once_and_are_even(count, size):
    words = [str(index) for index in range(count)]
    windows = [window.split() for window in split_evenly(words, size)]
    lengths = list(map(len, windows))
    assert [word for window in windows for word in window] == words
    assert max(lengths) <= min(size, min(lengths) + 1)
    assert (len(windows) - 1) * size < count


@given(st.integers(0, 200), st.integers(1, 12))
def test_spread_takes_one_window_from_each_part(count, limit):
    chosen = spread(range(count), limit)
    assert len(set(chosen)) == min(count, limit)
    assert [(2 * at + 1) * len(chosen) // (2 * count) for at in chosen] == list(range(len(chosen)))


def test_the_shortest_text_that_is_read():
    assert Reading(min_words=40).windows("word " * 39) == []
    assert len(Reading(min_words=40).windows("word " * 40)) == 1


def test_every_lifts_the_limit_on_windows():
    reading = Reading(window_words=10, max_windows=3)
    assert len(reading.windows("word " * 100)) == 3
    assert len(reading.windows("word " * 100, every=True)) == 10


def test_an_endless_word_hides_no_other():
    assert Reading().words("x" * 20_000 + " after") == ["x" * MAX_WORD_LENGTH, "after"]


def test_only_windows_in_the_bundles_languages_are_read():
    reading = Reading(languages=("en",), window_words=60)
    assert reading.windows(GERMAN) == []
    assert reading.windows(GERMAN + ENGLISH) == [ENGLISH.strip()]
    assert reading.windows(ENGLISH.upper())


def test_an_unknown_step_is_named():
    with pytest.raises(ValidationError, match="rot13"):
        Reading(steps=("rot13",))

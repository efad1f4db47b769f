import gzip
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kampff import records
from kampff.errors import InputError
from kampff.records import read_lines

GOOD = b'{"id": 1}\n'


@given(
    texts=st.lists(st.text(st.characters(codec="utf-8") | st.sampled_from("\u2028\x85\r\n"))),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n \n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    flags=st.tuples(st.booleans(), st.booleans(), st.booleans()),
)
def test_however_a_file_is_saved_it_reads_the_same(
    tmp_path_factory, texts, newline, encoding, flags
):
    escaped, last_newline, zipped = flags
    lines = [json.dumps({"text": text}, ensure_ascii=escaped) for text in texts]
    content = (newline.join(lines) + newline * last_newline).encode(encoding)
    path = tmp_path_factory.getbasetemp() / ("saved.jsonl.gz" if zipped else "saved.jsonl")
    path.write_bytes(gzip.compress(content) if zipped else content)
    assert [(line.fields["text"], line.fault) for line in read_lines(path)] == [
        (text, None) for text in texts
    ]


@given(st.binary())
def test_no_bytes_spoil_the_next_line(tmp_path_factory, junk):
    path = tmp_path_factory.getbasetemp() / "junk.jsonl"
    path.write_bytes(junk + b"\n" + GOOD)
    last = list(read_lines(path))[-1]
    assert (last.fields, last.fault) == ({"id": 1}, None)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b'{"id": 1,, }', "column 10"),
        (b"[1, 2]", "not a JSON object"),
        (b"null", "not a JSON object"),
        (b'{"text": "caf\xe9"}', "not UTF-8 at column 14"),
        (b'{"text": "one", "text": "other"}', '"text" more than once'),
        (b"[" * 200_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, bad, cause):
    path = tmp_path / "in.jsonl"
    path.write_bytes(GOOD + b"\n" + bad + b"\n" + GOOD)
    first, broken, last = read_lines(path)
    assert (first.fault, last.fault) == (None, None)
    assert broken.place == f"{path}:3"
    assert cause in broken.fault


def test_an_oversized_line_is_refused_without_being_held(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD_CHARACTERS", 10_000)
    path = tmp_path / "in.jsonl"
    path.write_bytes(b'{"text": "' + b"a" * 20_000_000 + b'"}\n' + GOOD)
    tracemalloc.start()
    huge, last = read_lines(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "longer than 10,000" in huge.fault
    assert (last.place, last.fields) == (f"{path}:2", {"id": 1})
    assert peak < 1_000_000


def test_joined_files_may_each_bring_a_byte_order_mark(tmp_path):
    path = tmp_path / "in.jsonl"
    path.write_bytes((b"\xef\xbb\xbf" + GOOD) * 2)
    assert [line.fields for line in read_lines(path)] == [{"id": 1}] * 2


@pytest.mark.parametrize("content", [b"plain", gzip.compress(GOOD * 100)[:-9]])
def test_a_broken_archive_is_named(tmp_path, content):
    path = tmp_path / "in.jsonl.gz"
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"in\.jsonl\.gz: "):
        list(read_lines(path))

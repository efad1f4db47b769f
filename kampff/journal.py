"""A run's progress on disk, which keeps its memory flat and lets it carry on after a kill."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path

from kampff.cases import Case
from kampff.errors import KampffError
from kampff.formats import ABSTAIN, Answer

JOURNAL = ".kampff-journal"
# `scores` outlives a kill. `answers` is rebuilt from the input of each run, in its order.
_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
CREATE TABLE IF NOT EXISTS scores (key BLOB PRIMARY KEY, score REAL NOT NULL) WITHOUT ROWID;
DROP TABLE IF EXISTS answers;
CREATE TABLE answers (id TEXT UNIQUE, place TEXT, texts INTEGER, key BLOB, second_key BLOB);
"""


class Journal:
    def __init__(self, database: sqlite3.Connection, detector_fingerprint: str) -> None:
        self._database = database
        self._fingerprint = detector_fingerprint

    def add_case(self, case: Case) -> str | None:
        """Queue an answer. For a repeated id, return its earlier place.

        An id is answered for the first text that comes with it.
        """
        keys = [None if case.fault else self._key(case.texts[end]) for end in (0, -1)]
        place = case.place.encode(errors="backslashreplace").decode()
        earlier = self._database.execute("SELECT place FROM answers WHERE id = ?", [case.id])
        found = earlier.fetchone()
        self._database.execute(
            "INSERT INTO answers VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE "
            "SET texts = excluded.texts, key = excluded.key, second_key = excluded.second_key "
            "WHERE key IS NULL",
            [case.id, place, len(case.texts), *keys],
        )
        return found[0] if found else None

    def has_score(self, text: str) -> bool:
        found = self._database.execute("SELECT 1 FROM scores WHERE key = ?", [self._key(text)])
        return found.fetchone() is not None

    def add_scores(self, scores: dict[str, float]) -> None:
        rows = [(self._key(text), score) for text, score in scores.items()]
        self._database.executemany("INSERT OR IGNORE INTO scores VALUES (?, ?)", rows)
        self._database.commit()

    def answers(self) -> Iterator[Answer]:
        """In the input's order. A text without a score abstains."""
        rows = self._database.execute(
            "SELECT id, texts, one.score, other.score FROM answers "
            "LEFT JOIN scores AS one ON one.key = answers.key "
            "LEFT JOIN scores AS other ON other.key = second_key ORDER BY answers.rowid"
        )
        for case_id, texts, *scores in rows:
            yield Answer(case_id, [ABSTAIN if score is None else score for score in scores[:texts]])

    def _key(self, text: str) -> bytes:
        # A score is filed under its text and detector, so it can answer for no other.
        return sha256((self._fingerprint + text).encode(errors="surrogatepass")).digest()


@contextmanager
def open_journal(folder: Path, detector_fingerprint: str) -> Iterator[Journal]:
    """The folder's journal, locked against other runs. It is deleted if all goes well."""
    path = folder / JOURNAL
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.executescript(_SCHEMA)
            yield Journal(database, detector_fingerprint)
    except sqlite3.DatabaseError as error:
        advice = {
            "SQLITE_BUSY": "another run is writing to this folder",
            "SQLITE_NOTADB": "delete it to start afresh",
            "SQLITE_CORRUPT": "delete it to start afresh",
        }.get(error.sqlite_errorname, "the folder must be writable and have free space")
        raise KampffError(f"{path}: {error}; {advice}") from error
    path.unlink()

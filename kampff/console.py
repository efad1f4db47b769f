"""What the command lines have in common: where messages go, and how they end."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from kampff.errors import KampffError

EXIT_BAD_RECORDS = 1
EXIT_FAILED = 2


@contextmanager
def reporting() -> Iterator[None]:
    """Log to standard error, and end a fault that the user can mend without a traceback."""
    logging.basicConfig(format="%(levelname)s: %(message)s", force=True)
    for package in ("kampff", "train", "deploy"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        yield
    except (KampffError, OSError) as error:
        logging.getLogger("kampff").error("%s", error)
        raise SystemExit(EXIT_FAILED) from error

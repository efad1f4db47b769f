"""The evidence behind a score, as data and as a page."""

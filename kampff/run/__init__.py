"""One scoring run: from JSONL files to a PAN predictions file."""

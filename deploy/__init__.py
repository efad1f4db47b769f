"""Check a run and an image against tira.yml, and submit to TIRA: `python -m deploy`."""

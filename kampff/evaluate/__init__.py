"""Judge a run against the truth, as PAN's organisers would."""

"""Makes bundles: `python -m train RECIPE --train FILE [--val FILE] --out DIR`."""

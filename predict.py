"""The PAN entry point: python predict.py INPUT OUTPUT_DIR. The same as `kampff predict`."""

import sys

from kampff.cli import app

if __name__ == "__main__":
    app(["predict", *sys.argv[1:]], prog_name="kampff")

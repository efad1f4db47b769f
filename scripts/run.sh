#!/bin/sh
# Usage: run.sh INPUT OUTPUT_DIR [predict.py's options]. Sets up first, if need be.
set -eu
root=$(dirname "$0")/..
sh "$root/scripts/setup.sh"
exec "$root/.venv/bin/python" "$root/predict.py" "$@"

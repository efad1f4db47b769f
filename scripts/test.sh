#!/bin/sh
# Usage: test.sh [pytest's options]. Sets up first, if need be.
set -eu
cd "$(dirname "$0")/.."
sh scripts/setup.sh dev
exec .venv/bin/python -m pytest "$@"

#!/bin/sh
# Usage: [TORCH=cu126] setup.sh [train | dev]
# Makes .venv with Kampff and that extra in it. Does nothing if it is up to date.
set -eu
cd "$(dirname "$0")/.."
extra=${1:-}
stamp=.venv/.ready-$extra-${TORCH:-}-$({ pwd; cat requirements.txt pyproject.toml; } | cksum | cut -d' ' -f1)
[ -e "$stamp" ] && exit 0

echo "Setting up .venv; this takes a few minutes, once." >&2
python=${PYTHON:-python3}
"$python" -c 'import sys; sys.exit("Kampff needs Python 3.11 or later; name one in $PYTHON."
                                   if sys.version_info < (3, 11) else 0)'
[ -x .venv/bin/python ] || "$python" -m venv .venv
# Leave a build that is there alone, unless another is asked for.
if [ -n "${TORCH:-}" ]; then
    .venv/bin/python -m pip uninstall -q -y torch
    rm -f .venv/.ready-*
fi
.venv/bin/python -m pip show -q torch 2>/dev/null || sh scripts/install-torch.sh .venv/bin/python "${TORCH:-cpu}"
.venv/bin/python -m pip install -q -c requirements.txt -e ".${extra:+[$extra]}"
touch "$stamp"

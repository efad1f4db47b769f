#!/bin/sh
# Usage: install-torch.sh PYTHON BUILD, where BUILD is cpu, cu126, cu130, ...
# On Linux, PyPI's torch brings several GB of CUDA, so the build comes from PyTorch's own index,
# or from the folder of wheels in $PIP_FIND_LINKS if that has it.
set -eu
python=$1 build=$2
pin=$(grep '^torch==' "$(dirname "$0")/../requirements.txt")

if [ -n "${PIP_FIND_LINKS:-}" ] && "$python" -m pip install -q --no-deps --no-index "$pin+$build"; then
    exit 0
fi
"$python" -m pip install -q --no-deps --index-url "https://download.pytorch.org/whl/$build" "$pin"

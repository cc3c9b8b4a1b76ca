#!/usr/bin/env bash
# Builds an sdist, and from it a manylinux wheel, into dist/. The build stays in build/sdist/.
# The wheel is for the python3 on the PATH, and holds the CUDA module if nvcc is there too.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python3 -m venv "$work"
source "$work/bin/activate"
pip install -q "build>=1.6" auditwheel patchelf

rm -rf build/sdist
python -m build --quiet --sdist-extract-dir build/sdist --outdir "$work/dist"

# torch brings libgomp. A copy in the wheel would start a second pool of threads to fight torch's.
auditwheel repair --exclude libgomp.so.1 --wheel-dir dist "$work"/dist/*.whl
cp "$work"/dist/*.tar.gz dist

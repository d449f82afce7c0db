#!/bin/sh
# Prints the folder of the Python programs that the tests and CI use, installing them if need be.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
venv=$here/../target/python-tools
if ! cmp -s "$here/requirements.txt" "$venv/installed"; then
    python3 -m venv --clear "$venv" >&2
    "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$here/requirements.txt" >&2
    cp "$here/requirements.txt" "$venv/installed"
fi
echo "$venv/bin"

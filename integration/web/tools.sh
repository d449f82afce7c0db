#!/bin/sh
# Prints the folder of the Node programs that the tests and CI use, installing them if need be.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
if ! cmp -s "$here/package-lock.json" "$here/node_modules/installed"; then
    (cd "$here" && npm ci --no-audit --no-fund --ignore-scripts >&2)
    cp "$here/package-lock.json" "$here/node_modules/installed"
fi
echo "$here/node_modules/.bin"

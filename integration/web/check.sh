#!/bin/sh
# Checks the format, the lints and the types of the dashboard's page and of the agents' plugins.
# `--write` mends the format.
set -eu
cd "$(dirname "$0")/../.."
tools=$(integration/web/tools.sh)

"$tools/prettier" --print-width 100 --log-level warn "${1:---check}" src/web/assets config/opencode config/pi integration/web/*.js
"$tools/eslint" --max-warnings 0 --config integration/web/eslint.config.js src/web/assets config/opencode config/pi integration/web/*.js
"$tools/tsc" --project integration/web
"$tools/tsc" --project integration/web/tsconfig.plugin.json

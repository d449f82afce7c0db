#!/bin/sh
# Passes an event to headsup's hook, unless `headsup install` has wired that hook too.

# shellcheck source=packaging/plugin/scripts/find.sh
. "${0%/*}/find.sh"

settings=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json
if ! find_program headsup-hook; then
    [ "$1" != SessionStart ] || echo '{"systemMessage": "Run /headsup:setup to download headsup."}'
elif ! grep -qsE '"command" *: *"([^"\\]|\\.)*headsup-hook' "$settings"; then
    exec "$found"
fi
cat >/dev/null

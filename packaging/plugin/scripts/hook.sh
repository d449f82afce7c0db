#!/bin/sh
# Passes an event to headsup's hook, unless `headsup install` has wired that hook too.

# shellcheck source=packaging/plugin/scripts/find.sh
. "${0%/*}/find.sh"

settings=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json

# A plain path to a program that has gone counts for nothing.
is_wired() {
    wired=$(grep -soE '"command" *: *"([^"\\]|\\.)*headsup-hook' "$settings") || return
    case ${wired##*\"} in
    *[\ \\\']* | [!/]*) ;;
    *) [ -x "${wired##*\"}" ] ;;
    esac
}

if ! find_program headsup-hook; then
    [ "$1" != SessionStart ] || echo '{"systemMessage": "Run /headsup:setup to download headsup."}'
elif ! is_wired; then
    exec "$found"
fi
cat >/dev/null

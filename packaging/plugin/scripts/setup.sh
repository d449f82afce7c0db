#!/bin/sh
# Runs `headsup install` with these options. If the programs are missing, it first downloads them
# from the releases of the repository that this plugin came from.
set -eu

# shellcheck source=packaging/plugin/scripts/find.sh
. "${0%/*}/find.sh"

if find_program headsup; then
    "$found" install "$@"
    exec "$found" start
fi

if [ -z "${HEADSUP_RELEASES:-}" ]; then
    clone=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/plugins/marketplaces/headsup
    if ! origin=$(git --git-dir "$clone/.git" config remote.origin.url 2>/dev/null); then
        echo "headsup: this plugin came from a folder, so run ./setup.sh in that folder" >&2
        exit 1
    fi
    # A clone over ssh has its releases on the same host's web site.
    HEADSUP_RELEASES=$(printf %s "${origin%.git}" | sed -E 's#^(ssh://)?git@([^:/]+)[:/]#https://\2/#')/releases
fi
export HEADSUP_RELEASES
installer=$(curl --fail --silent --show-error --location --proto-redir =https \
    --url "$HEADSUP_RELEASES/latest/download/install.sh")
exec sh -c "$installer" install.sh "$@"

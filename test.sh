#!/bin/sh
# Installs what the tests need, and runs them. Arguments go to the test runner, as filters.
set -eu
cd "$(dirname "$0")"

packages=
need() {
    command -v "$1" >/dev/null || packages="$packages $2"
}
need tmux tmux
need git git
need zsh zsh
need fish fish
need node "$([ "$(uname -s)" = Darwin ] && echo node || echo nodejs)"
need python3 python3
if [ "$(uname -s)" = Linux ]; then
    need ps procps
    need npm npm
    [ -n "${CHROMIUM:-}" ] || need chromium chromium
    need dbus-daemon dbus
    need dunstctl dunst
    need Xvfb xvfb
    need systemd-analyze systemd
    python3 -c 'import ensurepip' 2>/dev/null || packages="$packages python3-venv"
fi

# The list is meant to be split into words.
# shellcheck disable=SC2086
if [ -z "$packages" ]; then
    :
elif [ "$(uname -s)" = Darwin ]; then
    brew install $packages
elif command -v apt-get >/dev/null; then
    [ "$(id -u)" = 0 ] && as_root= || as_root=sudo
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $packages
else
    echo "test.sh: install these with your package manager (Debian's names):$packages" >&2
    exit 1
fi
integration/python-tools.sh >/dev/null
integration/web/tools.sh >/dev/null

# The end-to-end tests mostly wait, so more of them run at once than there are cores.
exec cargo test --locked -- --test-threads "${TEST_THREADS:-4}" "$@"

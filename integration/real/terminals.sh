#!/bin/sh
# Runs headsup in the real Zellij, Konsole, GNOME Terminal, Alacritty, xterm and GNU screen,
# on virtual screens. It needs Debian or Ubuntu. Arguments choose tests, as in `-k konsole`.
#
# ZELLIJ names a Zellij of 0.44 or later, and OLD_ZELLIJ an earlier one. Without them the first
# comes from PATH, and the second from conda-forge. HEADSUP_PROGRAMS names a folder of programs
# that are already built.
set -eu
cd "$(dirname "$0")/../.."

packages='alacritty dbus gnome-terminal konsole libgl1-mesa-dri openbox screen tmux wmctrl xdotool xterm xvfb'
# shellcheck disable=SC2086 # a list of words
if ! dpkg -s $packages >/dev/null 2>&1; then
    [ "$(id -u)" = 0 ] && as_root='env' || as_root=sudo
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $packages
fi
if [ -z "${ZELLIJ:-}" ] && ! ZELLIJ=$(command -v zellij); then
    echo "terminals.sh: put Zellij 0.44 or later on PATH, or name it in ZELLIJ" >&2
    exit 1
fi
if [ -z "${OLD_ZELLIJ:-}" ]; then
    OLD_ZELLIJ=$PWD/target/zellij-0.43.1/bin/zellij
    [ -x "$OLD_ZELLIJ" ] ||
        micromamba create --yes --quiet --prefix "$PWD/target/zellij-0.43.1" --channel conda-forge zellij=0.43.1
fi
export ZELLIJ OLD_ZELLIJ

[ -n "${HEADSUP_PROGRAMS:-}" ] || cargo build --locked --bins
exec "$(integration/python-tools.sh)/python" -B -m unittest discover --verbose --start-directory integration/real/terminals "$@"

#!/bin/sh
# Builds headsup, installs it and starts it. Safe to run again.
#
#   ./setup.sh [options of `headsup install`]
#
# The programs go to ~/.local/bin, or to $HEADSUP_PREFIX/bin.
set -eu
cd "$(dirname "$0")"
prefix=${HEADSUP_PREFIX:-$HOME/.local}

missing=
lack() {
    echo "setup: $1" >&2
    missing=yes
}

case $(uname -s) in
Darwin) get_cc="xcode-select --install" ;;
Linux) get_cc="your system's build tools, such as: sudo apt-get install build-essential" ;;
*) lack "headsup runs on macOS and Linux only" ;;
esac

wanted=$(sed -n 's/^rust-version = "1\.\([0-9]*\)"/\1/p' Cargo.toml)
found=$(cargo --version 2>/dev/null | sed -n 's/^cargo 1\.\([0-9]*\).*/\1/p')
if [ -z "$found" ]; then
    lack "Rust is missing. Get it from https://rustup.rs, then open a new shell"
elif [ "$found" -lt "$wanted" ]; then
    lack "Rust 1.$wanted or later is needed, and this is 1.$found. Run: rustup update"
fi
cc --version >/dev/null 2>&1 || lack "a C compiler is missing. Get it with ${get_cc:-your package manager}"
[ -z "$missing" ] || exit 1

command -v claude >/dev/null || echo "setup: note: Claude Code is not on PATH. Get it with: npm install -g @anthropic-ai/claude-code"
if [ "${TERM_PROGRAM:-}" != iTerm.app ] && ! command -v tmux >/dev/null; then
    echo "setup: note: colours show in iTerm2 (brew install --cask iterm2) or tmux (your package manager has it)"
fi

# cargo replaces each program by rename, and a running daemon takes up the new one by itself.
cargo install --locked --force --path . --root "$prefix"
# Left by a release's installer, this would make `headsup update` download over the build.
rm -f "$prefix/bin/.headsup-releases"
"$prefix/bin/headsup" install "$@"
case " $* " in *" --dry-run "*) ;; *) "$prefix/bin/headsup" start ;; esac

case :$PATH: in
*:"$prefix/bin":*) ;;
*) echo "setup: note: to run headsup by name, put this in your shell's profile: export PATH=\"$prefix/bin:\$PATH\"" ;;
esac

#!/usr/bin/env bash
# Installs the last commit from `cargo package`'s output and by `cargo install --git`, moves every
# source away, and uses each install in an empty home. Needs tmux and curl.
#
# It builds once more, unoptimised. Set CARGO_TARGET_DIR to keep that build for the next run.
set -euo pipefail
cd "$(dirname "$0")/.."
# Not macOS's own temporary folder, which leaves little room for a socket's name.
scratch=$(cd "$(mktemp -d /tmp/headsup.XXXXXX)" && pwd -P)
clone=packaging-headsup-$$
skills=$(git ls-files 'skills/*/SKILL.md' | cut -d/ -f2)

as_user() { env -i HOME="$home" PATH="$scratch/stand-ins:$PATH" LANG=C.UTF-8 "$@"; }
headsup() { as_user "$bin/headsup" "$@"; }
in_tmux() { as_user tmux -f /dev/null -S "$home/tmux" "$@"; }
fetch() { curl -fsS --noproxy '*' "${url%%\?*}$1?${url#*\?}"; }

clean_up() {
    if [[ ${home:-} ]]; then
        headsup stop >/dev/null || true
        in_tmux kill-server 2>/dev/null || true
    fi
    rm -rf "$scratch"
}
trap clean_up EXIT

# shows TEXT COMMAND…: waits until the command prints the text.
shows() {
    local text=$1 output
    shift
    for _ in $(seq 200); do
        output=$("$@") && [[ $output == *"$text"* ]] && return
        sleep 0.1
    done
    echo "packaging: expected $text from $*, and got: $output" >&2
    return 1
}

install_both() (
    sources=$scratch/sources
    git clone --quiet . "$sources/$clone"
    export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$sources/target}
    cd "$sources/$clone"
    cargo package --quiet --locked --no-verify --target-dir "$sources"
    tar -xzf "$sources"/package/headsup-*.crate -C "$sources"
    cd "$scratch"
    cargo install --quiet --debug --locked --root from-package --path "$sources"/headsup-*
    cargo install --quiet --debug --locked --root from-git --git "file://$sources/$clone" headsup
    # Cargo keeps its own copies of a repository, under the repository's name.
    rm -r "${CARGO_HOME:-$HOME/.cargo}"/git/{db,checkouts}/"$clone"-*
    mv "$sources" "$scratch/moved"
)

use() {
    bin=$scratch/$1/bin home=$scratch/$1-home
    mkdir -p "$home/.claude/projects/api" "$home/.config/opencode"
    headsup install --no-service </dev/null >/dev/null
    for program in hook statusline; do
        shows "\"$bin/headsup-$program\"" cat "$home/.claude/settings.json"
    done
    for skill in $skills; do shows "$bin/headsup" cat "$home/.claude/skills/$skill/SKILL.md"; done
    shows "$bin/headsup-hook" cat "$home/.config/opencode/plugins/headsup.js"
    shows "$bin/headsup-hook" headsup shell-init zsh
    test -x "$bin/headsup-notifier"

    # `cat` stands in for an agent, and the hook has to start the daemon.
    echo '{"hook_event_name": "UserPromptSubmit", "session_id": "s"}' >"$home/event"
    in_tmux new-session -d "CLAUDE_PID=\$\$ '$bin/headsup-hook' <'$home/event'; exec cat"
    shows 'working #3a82f5' in_tmux display-message -p '#{@headsup_state} #{@headsup_color}'

    echo '{"model": {"display_name": "Opus 5"}}' >"$home/payload"
    shows 'Opus 5' as_user sh -c "'$bin/headsup-statusline' <'$home/payload'"
    echo '{"type": "assistant", "timestamp": "2026-03-01T12:00:00Z", "message":' \
        '{"id": "a", "model": "claude-opus-5", "usage": {"output_tokens": 1000000}}}' \
        >"$home/.claude/projects/api/s.jsonl"
    shows '"totalCost": 25.0' headsup usage daily --json

    url=$(headsup dashboard --no-open --port 0)
    shows '<!doctype html>' fetch ''
    shows '"working"' fetch api/debug/states
    assets=$(fetch '' | grep -oE 'assets/[a-z0-9-]+\.[a-z]+' | sort -u)
    for asset in $assets; do
        fetch "$asset" | cmp - "$scratch/moved/$clone/src/web/$asset"
    done

    headsup uninstall --yes --purge >/dev/null
    test ! -e "$home/.claude/skills"
    in_tmux kill-server
    echo "packaging: $1 works"
}

# Nothing may reach this machine's own agent, service manager or preferences.
mkdir "$scratch/stand-ins"
for program in claude systemctl loginctl launchctl osascript defaults codesign; do
    ln -s "$(type -P false)" "$scratch/stand-ins/$program"
done
install_both
use from-package
use from-git

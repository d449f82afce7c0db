#!/usr/bin/env bash
# Runs conversations of the real Claude Code, Codex, Gemini CLI and opencode in tmux against a
# scripted model, kills everything, and checks that `headsup restore` puts each back in its pane.
#
#     integration/real/restore.sh [--sessions N] [AGENT]...
#
# It needs Linux, tmux, `ip`, npm, Python 3.10, and root or user namespaces.
set -euo pipefail
cd "$(dirname "$0")/../.."

export PYTHONPATH=$PWD/integration/real PYTHONDONTWRITEBYTECODE=1
[[ -n ${HEADSUP_PROGRAMS:-} ]] || cargo build --locked --bins
rig=(python3 -m restore_rig --tools "${HEADSUP_AGENT_TOOLS:-$PWD/target/real-agents}"
    --programs "${HEADSUP_PROGRAMS:-$PWD/target/debug}")
"${rig[@]}" --fetch "$@"

# From here on there is no network but loopback, and whatever is started ends with the run.
as_root=()
[[ $EUID = 0 ]] || as_root=(--map-root-user)
# shellcheck disable=SC2016
unshare "${as_root[@]}" --net --mount-proc --pid --kill-child \
    sh -c 'ip link set lo up && "$@"; exit $?' sh "${rig[@]}" "$@"

#!/usr/bin/env bash
# Runs the real Copilot CLI, Qwen Code, Kimi Code and pi against a scripted model, with headsup
# installed, and compares each state on their screens with `headsup status`.
#
#     integration/real/agents.sh [--record] [AGENT[:SCENARIO]]...
#
# --record also replaces their recordings in integration/traces/. It takes about 20 minutes, and
# needs Linux, tmux, `ip`, Python 3.10, root or user namespaces, and Node 22 or micromamba.
set -euo pipefail
cd "$(dirname "$0")/../.."

tools=${HEADSUP_AGENT_TOOLS:-$PWD/target/real-agents}
export PATH=$tools/node/bin:$PATH PYTHONPATH=$PWD/integration/real PYTHONDONTWRITEBYTECODE=1
if ! node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' 2>/dev/null; then
    micromamba create --yes --quiet --prefix "$tools/node" --channel conda-forge nodejs=22
fi
[[ -n ${HEADSUP_PROGRAMS:-} ]] || cargo build --locked --bins
rig=(python3 -m agent_rig --tools "$tools" --programs "${HEADSUP_PROGRAMS:-$PWD/target/debug}")
"${rig[@]}" --fetch "$@"

# From here on there is no network but loopback, and whatever is started ends with the run.
as_root=()
[[ $EUID = 0 ]] || as_root=(--map-root-user)
# shellcheck disable=SC2016
unshare "${as_root[@]}" --net --mount-proc --pid --kill-child \
    sh -c 'ip link set lo up && "$@"; exit $?' sh "${rig[@]}" "$@"

#!/bin/sh
# Replays every recording of a real agent, and prints the table in docs/accuracy.md.
set -eu
cd "$(dirname "$0")/.."

# Those of Codex, Gemini CLI and opencode have no screens to score against, so they pass or fail.
cargo test --locked --quiet --test integration -- recordings_give_the_right_states >&2
result=$(cargo test --locked --quiet --lib -- accuracy_tests --nocapture) || {
    printf '%s\n' "$result" >&2
    exit 1
}
printf '%s\n' "$result" | grep '^|'

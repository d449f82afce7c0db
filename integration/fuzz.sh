#!/usr/bin/env bash
# Runs each fuzz target under libFuzzer. Needs a C++ compiler.
#
#   integration/fuzz.sh [SECONDS for each target [FILTER]]
#
# Each target's corpus, log and failing inputs stay in target/fuzz, and the next run goes on from them.
set -euo pipefail
cd "$(dirname "$0")/.."

# Only our own crate is instrumented, so the other crates need no second build.
tests=$(cargo rustc --locked --lib --profile test --features fuzz --message-format json-render-diagnostics -- \
    -C passes=sancov-module -C llvm-args=-sanitizer-coverage-level=3 \
    -C llvm-args=-sanitizer-coverage-inline-8bit-counters -C llvm-args=-sanitizer-coverage-pc-table \
    -C llvm-args=-sanitizer-coverage-trace-compares | sed -n 's/.*"executable":"\([^"]*\)".*/\1/p')

status=0
for name in $("$tests" --list fuzz | sed -n 's/: test$//p' | grep -e "${2:-}"); do
    folder=$PWD/target/fuzz/${name//::/.}
    mkdir -p "$folder"
    # With one thread the test runs on the main one, where libFuzzer's signals arrive.
    if HEADSUP_FUZZ_FOLDER=$folder HEADSUP_FUZZ_SECONDS=${1:-60} \
        "$tests" --exact "$name" --nocapture --test-threads 1 >"$folder/log" 2>&1; then
        awk -v name="$name" '/INITED/ { before = $4 }
            /DONE/ { print name ": " substr($1, 2) " cases, edges " before " to " $4 }' "$folder/log"
    else
        echo "$name FAILED; see $folder/log"
        status=1
    fi
done
exit "$status"

# The notifier alone, which the daemon starts from WSL. Windows on Arm runs it too.
name: Windows

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"
  # So that it needs no Visual C++ runtime.
  RUSTFLAGS: -C target-feature=+crt-static

jobs:
  notifier:
    runs-on: windows-2025
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy
      - run: cargo clippy --locked --bin headsup-notifier -- -D warnings
      - run: cargo build --locked --release --bin headsup-notifier
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: target/release/headsup-notifier.exe

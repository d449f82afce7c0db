name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: sudo apt-get update -qq && sudo apt-get install -qq -y lua-check
      # One test mounts a file, as a container does.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: ./test.sh

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
      # At a fixed address, the hook has no pointers to fix up each time that it starts.
      # The other two flags are for packaging/code-order.
      CARGO_TARGET_X86_64_UNKNOWN_LINUX_MUSL_RUSTFLAGS: -C relocation-model=static -C link-arg=-fuse-ld=lld -C symbol-mangling-version=v0
      CARGO_TARGET_AARCH64_UNKNOWN_LINUX_MUSL_RUSTFLAGS: -C relocation-model=static -C link-arg=-fuse-ld=lld -C symbol-mangling-version=v0
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - if: runner.os == 'macOS'
        run: brew install tmux
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq && sudo apt-get install -qq -y tmux musl-tools lld
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - run: integration/packaging.sh
      - run: cargo install --locked --no-track --path . --target "$TARGET" --root target/headsup
      - if: runner.os == 'macOS'
        run: otool -L target/headsup/bin/headsup-{hook,statusline} | .ci/no-frameworks
      - if: runner.os == 'Linux'
        run: test "$(file target/headsup/bin/* | grep -c 'statically linked')" = 4
      - run: integration/releases.py target/headsup/bin
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/headsup/bin

  windows:
    if: github.ref_type == 'tag'
    uses: ./.github/workflows/windows.yml

  release:
    if: github.ref_type == 'tag'
    needs: [linux, macos, build, windows]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: built
      - run: |
          packaging/pack.py --address "$GITHUB_SERVER_URL/$GH_REPO/releases" --out packed \
            --windows-notifier built/windows/headsup-notifier.exe built/*-{darwin,musl}
          # The folder is named after Cargo.toml's version, so a tag that differs finds nothing.
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes "packed/download/$GITHUB_REF_NAME"/*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}

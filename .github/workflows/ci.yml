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
        # The oldest Ubuntu, since a program needs the glibc that it was built against.
        include:
          - { runner: macos-15, name: macos-arm64 }
          - { runner: macos-15-intel, name: macos-x86_64 }
          - { runner: ubuntu-22.04, name: linux-x86_64 }
          - { runner: ubuntu-22.04-arm, name: linux-arm64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: runner.os == 'macOS'
        run: brew install tmux
      - if: runner.os == 'Linux'
        run: sudo apt-get update -qq && sudo apt-get install -qq -y tmux
      - run: integration/packaging.sh
      - run: cargo install --locked --no-track --path . --root target/headsup
      - if: runner.os == 'macOS'
        run: otool -L target/headsup/bin/headsup-{hook,statusline} | .ci/no-frameworks
      - run: |
          cp LICENSE README.md target/headsup
          tar -czf "headsup-${{ matrix.name }}.tar.gz" -C target headsup
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: headsup-*.tar.gz

  release:
    if: github.ref_type == 'tag'
    needs: [linux, macos, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: |
          sha256sum headsup-*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes headsup-*.tar.gz SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}

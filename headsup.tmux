#!/bin/sh
# The entry point for TPM, which runs it on every config reload. The work is `headsup tmux init`.
PATH=$PATH:$HOME/.local/bin:$HOME/.cargo/bin
if command -v headsup >/dev/null; then
    exec headsup tmux init
fi
tmux display-message "headsup is not built yet: run setup.sh in its plugin folder" || true

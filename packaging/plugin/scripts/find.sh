# shellcheck shell=sh
# Sets `found` to the program of this name, wherever an installer has put it.
find_program() {
    for found in "$HOME/.local/bin/$1" "$HOME/.local/share/headsup/npm/$1" "$1"; do
        command -v "$found" >/dev/null && return
    done
    return 1
}

#!/bin/sh
# Installs the newest release of headsup and starts it. Safe to run again.
#
#   install.sh [options of `headsup install`]
#   install.sh --programs-only     put the programs in place, and do no more
#   install.sh --latest-version    print the newest version
#
# The programs go to ~/.local/bin, or to $HEADSUP_PREFIX/bin. $HEADSUP_RELEASES names a mirror.
set -eu

# pack.py fills this in.
published_at=

fail() {
    echo "headsup: $1" >&2
    exit 1
}

# A redirect may not leave https, and a download that stalls for 30 s is given up.
fetch() {
    curl --fail --silent --show-error --location --proto-redir =https --connect-timeout 30 \
        --speed-limit 1 --speed-time 30 --output "$2" --url "$releases/$1" ||
        fail "cannot download $releases/$1"
}

sha256() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

find_target() {
    case $(uname -m) in
    x86_64 | amd64) target=x86_64 ;;
    arm64 | aarch64) target=aarch64 ;;
    *) fail "there is no build for $(uname -m); run ./setup.sh in a checkout" ;;
    esac
    case $(uname -s) in
    Darwin) target=$target-apple-darwin ;;
    Linux) target=$target-unknown-linux-musl ;;
    *) fail "it runs on macOS and Linux only" ;;
    esac
}

find_release() {
    fetch latest/download/SHA256SUMS "$staging/sums"
    found=$(sed -n "s/^\([0-9a-f]\{64\}\)  headsup-\([0-9][0-9A-Za-z.+-]*\)-$target\.tar\.gz\$/\1 \2/p" "$staging/sums")
    [ -n "$found" ] || fail "the newest release at $releases has no build for $target"
    checksum=${found%% *} version=${found##* }
}

put_programs_in_place() {
    name=headsup-$version-$target
    fetch "download/v$version/$name.tar.gz" "$staging/archive"
    [ "$(sha256 <"$staging/archive")" = "$checksum" ] ||
        fail "the checksum of $name.tar.gz is wrong, so nothing was changed; try again"
    tar -xzf "$staging/archive" -C "$staging"
    # The daemon restarts when `headsup` changes, so that goes last.
    programs="headsup-hook headsup-statusline headsup-notifier headsup"
    for program in $programs; do
        [ -x "$staging/$name/$program" ] || fail "$name.tar.gz lacks $program, so nothing was changed"
    done
    # For WSL.
    [ ! -e "$staging/$name/headsup-notifier.exe" ] || programs="headsup-notifier.exe $programs"
    "$staging/$name/headsup" --version >/dev/null ||
        fail "version $version does not run here, so nothing was changed"
    # `headsup update` looks here.
    printf '%s\n' "$releases" >"$bin/.headsup-releases"
    for program in $programs; do mv -f "$staging/$name/$program" "$bin/$program"; done
}

main() {
    releases=${HEADSUP_RELEASES:-$published_at}
    [ -n "$releases" ] || fail "set HEADSUP_RELEASES, or use the install.sh of a release"
    command -v curl >/dev/null || fail "curl is missing; your package manager has it"
    find_target
    bin=${HEADSUP_PREFIX:-$HOME/.local}/bin
    mkdir -p "$bin"
    # Beside the programs, so that each is replaced by one rename.
    staging=$(mktemp -d "$bin/.headsup-download-XXXXXX")
    trap 'rm -rf "$staging"' EXIT
    trap 'exit 1' HUP INT TERM
    find_release
    case " $* " in
    " --latest-version ") echo "$version" && return ;;
    *" --dry-run "*) echo "This would put headsup $version in $bin, and run \`headsup install\`." && return ;;
    esac
    put_programs_in_place
    [ "$*" != --programs-only ] || return 0

    echo "headsup $version is in $bin."
    # Under `curl | sh` the input is this script, and the questions need the terminal.
    answers=/dev/null
    if [ -t 1 ] && (: </dev/tty) 2>/dev/null; then answers=/dev/tty; fi
    "$bin/headsup" install "$@" <"$answers"
    "$bin/headsup" start
    case :$PATH: in
    *:"$bin":*) ;;
    *) echo "To run headsup by name, put this in your shell's profile: export PATH=\"$bin:\$PATH\"" ;;
    esac
}

# In braces, so that a download of this script that was cut short runs nothing.
{ main "$@"; }

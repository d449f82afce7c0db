#!/bin/sh
# Installs what the tests need, and runs them. Arguments go to the test runner, as filters.
#
# Where a package cannot be installed, the tests that need it are left out, and named at the end.
# With CI set, that is a failure.
set -eu
cd "$(dirname "$0")"
system=$(uname -s)

has() {
    for program; do command -v "$program" >/dev/null && return; done
    return 1
}

# lack PACKAGE [TESTS THAT NEED IT]. With no tests named, too many do.
lack() {
    packages="$packages $1"
    shift
    [ $# != 0 ] || can_run=
    for tests; do
        case $left_out in *"$tests"*) ;; *) left_out="$left_out $tests" ;; esac
    done
}

survey() {
    packages='' left_out='' can_run=yes
    in_browser="dashboard::answers::a_phone dashboard::page dashboard::gallery dashboard::card dashboard::panes dashboard::recent dashboard::today dashboard::usage dashboard::firefox"
    has tmux || lack tmux
    has git || lack git
    has python3 || lack python3
    has zsh || lack zsh zsh_
    has fish || lack fish fish_
    if [ "$system" = Darwin ]; then
        has lua || lack lua the_lua_snippet
        has node || lack node "$in_browser" other_agents::opencode
        has "${CHROMIUM:-}" chromium "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" ||
            lack google-chrome "$in_browser"
        has "${FIREFOX:-}" firefox /Applications/Firefox.app/Contents/MacOS/firefox || lack firefox dashboard::firefox
        return
    fi
    has ssh || lack openssh-client hosts::
    has /usr/sbin/sshd || lack openssh-server hosts::
    has ps || lack procps
    unshare -rm true 2>/dev/null || lack util-linux shared_settings::a_mounted without_a_leader
    has screen || lack screen gnu_screen::
    has faketime || lack faketime faults::
    has node || lack nodejs "$in_browser" other_agents::opencode
    has npm || lack npm "$in_browser"
    has "${CHROMIUM:-}" chromium chromium-browser google-chrome || lack chromium "$in_browser"
    has "${FIREFOX:-}" firefox-esr firefox || lack firefox-esr dashboard::firefox
    has dbus-daemon || lack dbus a_real_server tray::
    has dunstctl || lack dunst a_real_server
    has Xvfb || lack xvfb a_real_server kitty:: tray::orb
    has xdotool || lack xdotool tray::orb
    has openbox || lack "openbox fonts-dejavu-core" tray::orb
    # kitty draws with OpenGL, which on a virtual screen needs the software driver.
    has kitty || lack "kitty libgl1-mesa-dri" kitty::
    has lua || lack lua5.4 the_lua_snippet
    has systemd-analyze || lack systemd systemds_own_parser
    python3 -c 'import ensurepip' 2>/dev/null || lack python3-venv conformance::
}

install() {
    echo "test.sh: installing $*" >&2
    if [ "$system" = Darwin ]; then
        has brew && brew install "$@"
    else
        [ "$(id -u)" = 0 ] && as_root='env' || as_root=sudo
        has apt-get && has "$as_root" && $as_root apt-get update -qq &&
            $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@"
    fi
}

has cargo || { echo "test.sh: Rust is missing. Get it from https://rustup.rs" >&2; exit 1; }
survey
if [ -n "$packages" ]; then
    # shellcheck disable=SC2086 # a list of words
    install $packages || true
    survey
fi
if [ -n "$packages" ]; then
    echo "test.sh: cannot install:$packages. Ask for them, or put their programs on PATH" >&2
    [ -n "$can_run" ] && [ -z "${CI:-}" ] || exit 1
fi
case $left_out in *conformance*) ;; *) integration/python-tools.sh >/dev/null ;; esac
case $left_out in *dashboard*) ;; *) integration/web/tools.sh >/dev/null ;; esac
filters=$#
for name in $left_out; do set -- "$@" --skip "$name"; done

# The end-to-end tests mostly wait, so more of them run at once than there are cores.
threads=${TEST_THREADS:-6}
if [ "$filters" != 0 ]; then
    cargo test --locked -- --test-threads "$threads" "$@"
else
    # The dashboard's tests take turns with one browser. Among the others they would fill every
    # thread with tests that wait for their turn, so they run in a process of their own.
    cargo test --locked --no-run
    log=$(mktemp)
    trap 'rm -f "$log"' EXIT
    cargo test --locked --test integration -- --test-threads 2 dashboard:: "$@" >"$log" 2>&1 &
    dashboard=$! status=0
    cargo test --locked --lib --bins -- "$@" || status=$?
    cargo test --locked --test integration -- --test-threads "$threads" --skip dashboard:: "$@" ||
        status=$?
    # A run that passed shows only its sum, so that a failure of the other stays in sight.
    if wait "$dashboard"; then tail -n 2 "$log"; else status=$? && cat "$log"; fi
    [ "$status" = 0 ] || exit "$status"
fi
[ -z "$packages" ] || echo "test.sh: for want of$packages, these tests were NOT run:$left_out" >&2

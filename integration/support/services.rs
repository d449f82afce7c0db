//! Stand-ins for the system's service managers and macOS's tools. Each logs its calls.

use super::sandbox::{Sandbox, send_signal};

/// `$1` is a script that runs the daemon. It is run again whenever it ends, until told to stop.
/// Each load has a mark of its own, so that the loop of the one before cannot take it up.
const KEEP_ALIVE: &str = r#"
keep_alive() {
    echo $$ >"$dir/loaded"
    (while [ "$(cat "$dir/loaded")" = $$ ]; do sh -c "echo \$\$ >'$dir/pid'; $1"; sleep 0.2; done) >/dev/null 2>&1 </dev/null &
}
unload() { rm "$dir/loaded"; kill "$(cat "$dir/pid")" || true; }
"#;

/// The plist is read by Python's parser, and the daemon gets nothing but what it names.
const LAUNCHCTL: &str = r#"
case $* in *watchdog*) [ "$1" != print ] && [ "$1" != kickstart ]; exit ;; esac
case $* in "print gui/$(id -u)") exit ;; esac
case $1 in
print | kickstart) [ -e "$dir/loaded" ] || exit 113 ;;
enable) rm -f "$dir/disabled" ;;
disable) touch "$dir/disabled" ;;
bootout) [ -e "$dir/loaded" ] || exit 3; unload; touch "$dir/busy1" "$dir/busy2"; exit 36 ;;
bootstrap)
    for busy in busy1 busy2; do rm "$dir/$busy" 2>/dev/null && exit 5; done
    [ ! -e "$dir/loaded" ] && [ ! -e "$dir/disabled" ] || exit 5
    keep_alive "$(python3 -c '
import plistlib, shlex, sys
job = plistlib.load(open(sys.argv[1], "rb"))
assert job["KeepAlive"] is True and job["ProcessType"] == "Interactive"
print("exec env -i", shlex.join([f"{k}={v}" for k, v in job["EnvironmentVariables"].items()] + job["ProgramArguments"]))
' "$3")" ;;
*) exit 64 ;;
esac
"#;

/// As a real user manager does, it gives each service the address of the session bus.
const SYSTEMCTL: &str = r#"
unit=$HOME/.config/systemd/user/headsup.service
case $* in
'--user show-environment') ;;
'--user daemon-reload') rm -f "$dir/known"; [ ! -e "$unit" ] || cp "$unit" "$dir/known" ;;
'--user is-active headsup.service') [ -e "$dir/loaded" ] || exit 3 ;;
'--user disable --now headsup.service') [ ! -e "$dir/loaded" ] || unload ;;
'--user enable --now headsup.service')
    [ -e "$dir/known" ] || exit 1
    [ -e "$dir/loaded" ] || keep_alive "exec env -i DBUS_SESSION_BUS_ADDRESS=unix:path=/dev/null $(sed -n 's/%%/%/g; s/^Environment=//p' "$dir/known" | tr '\n' ' ') $(sed -n 's/^ExecStart=//p' "$dir/known")" ;;
*) exit 64 ;;
esac
"#;

/// Ends the keep-alive loop with the test.
pub struct Service<'a>(&'a Sandbox);

impl Sandbox {
    /// `script` has `$dir` for its own files.
    pub fn logging_stand_in(&self, program: &str, script: &str) {
        let dir = self.scratch("system");
        std::fs::create_dir_all(&dir).unwrap();
        self.stand_in(
            program,
            &format!("dir='{}'\necho \"{program} $*\" >>\"$dir/calls\"\n{script}", dir.display()),
        );
    }

    pub fn system_calls(&self) -> String {
        self.read(self.scratch("system/calls"))
    }

    pub fn launchd(&self) -> Service<'_> {
        self.logging_stand_in("launchctl", &format!("{KEEP_ALIVE}{LAUNCHCTL}"));
        Service(self)
    }

    pub fn systemd(&self) -> Service<'_> {
        self.logging_stand_in("systemctl", &format!("{KEEP_ALIVE}{SYSTEMCTL}"));
        Service(self)
    }

    pub fn claude(&self, version: &str) {
        self.stand_in("claude", &format!("echo '{version} (Claude Code)'"));
    }
}

impl Drop for Service<'_> {
    fn drop(&mut self) {
        if std::fs::remove_file(self.0.scratch("system/loaded")).is_ok()
            && let Ok(pid) = self.0.read(self.0.scratch("system/pid")).trim().parse()
        {
            send_signal(pid, libc::SIGKILL);
        }
    }
}

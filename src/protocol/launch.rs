//! Reaching the daemon from a short-lived program, and starting one if nothing else will.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::platform::paths::{Paths, create_private_dir, sibling_program};
use crate::platform::wake::{self, Topic};
use crate::protocol::journal::record::Record;
use crate::protocol::journal::{self};

const SSH_AGENT: &str = "SSH_AUTH_SOCK";
/// A daemon that dies at once is tried again no more often than this.
const START_INTERVAL: Duration = Duration::from_secs(3);

/// Appends `record` to the journal, and sees that a daemon reads it.
pub fn deliver(paths: &Paths, record: &Record) -> io::Result<()> {
    let appended = journal::append(&paths.journal_dir(), &record.encode()?);
    // Also after a failure: a journal that has reached its limit needs a daemon most of all.
    wake_or_start(paths, Topic::Journal);
    appended
}

pub fn wake_or_start(paths: &Paths, topic: Topic) {
    if !wake::send(&paths.wake_pipe(), topic)
        && !paths.service_marker().exists()
        && !paths.stopped_marker().exists()
        && take_turn(&paths.state("last-start")).unwrap_or(false)
    {
        let _ = sibling_program("headsup").and_then(|program| start_detached(&program));
    }
}

/// True for one caller in each interval.
fn take_turn(stamp: &Path) -> io::Result<bool> {
    create_private_dir(stamp.parent().unwrap_or(stamp))?;
    if let Ok(metadata) = fs::metadata(stamp) {
        if metadata.modified()?.elapsed().is_ok_and(|age| age < START_INTERVAL) {
            return Ok(false);
        }
        fs::remove_file(stamp)?;
    }
    File::create_new(stamp).map(|_| true)
}

/// Starts `program daemon` with no tie to this process, its terminal or its pipes.
pub fn start_detached(program: &Path) -> io::Result<()> {
    let mut command = untied(program);
    // For the links to hosts. A service gets it from its manager, since it changes with each login.
    command.arg("daemon").envs(std::env::var_os(SSH_AGENT).map(|socket| (SSH_AGENT, socket)));
    // SAFETY: `setsid` is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    command.spawn().map(drop)
}

/// Starts `headsup` in a process group of its own. That needs no fork, so it is the quicker way.
pub fn start_in_background(arguments: &[&OsStr]) -> io::Result<()> {
    untied(&sibling_program("headsup")?).args(arguments).process_group(0).spawn().map(drop)
}

fn untied(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(daemon_environment()).current_dir("/");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// The part of this environment that a daemon gets. An agent's holds its credentials.
pub fn daemon_environment() -> impl Iterator<Item = (OsString, OsString)> {
    const NAMES: &[&str] = &[
        "HOME",
        "PATH",
        "LANG",
        "TZ",
        "WSL_DISTRO_NAME",
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "COPILOT_HOME",
        "GEMINI_CLI_HOME",
        "GEMINI_DIR",
        "KIMI_CODE_HOME",
        "OPENCODE_DB",
        "PI_CODING_AGENT_DIR",
        "PI_CODING_AGENT_SESSION_DIR",
        "QWEN_HOME",
        "QWEN_RUNTIME_DIR",
        "WORKBUDDY_HOME",
        "HEADROOM_AGENTS_CONFIG",
        "HEADROOM_BACKEND",
        "HEADROOM_DESKTOP_MODE",
        "HEADROOM_LANG",
        "HEADROOM_SPENT_SOURCE",
        "HEADROOM_STATE_PATH",
    ];
    /// A shell's hook is told these, and a command line can hold a secret.
    const FOR_THE_HOOK: [&str; 3] = ["HEADSUP_COMMAND", "HEADSUP_EXIT", "HEADSUP_PID"];
    const PREFIXES: [&str; 5] = ["LC_", "HEADSUP_", "XDG_", "DBUS_", "OTEL_"];
    std::env::vars_os().filter_map(|(name, value)| {
        let text = name.to_str()?;
        // The daemon runs in another folder.
        let value =
            if text == "HEADSUP_HOME" { std::path::absolute(value).ok()?.into() } else { value };
        let is_wanted =
            NAMES.contains(&text) || PREFIXES.iter().any(|prefix| text.starts_with(prefix));
        (is_wanted && !FOR_THE_HOOK.contains(&text)).then_some((name, value))
    })
}

//! `headsup-hook`: turns a payload into a record, appends it to the journal and wakes the daemon.
//!
//! The agent waits for this program and shows its failures, and reads its output as instructions.
//! So it starts no runtime, reads no settings and always exits 0. It prints nothing, except to pass
//! on the user's answer to a dialog.

mod inbox;

use std::env;
use std::ffi::{CStr, OsStr, c_char, c_int};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use chrono::Utc;

use crate::agents::{self, Caller, DECODERS, Decoder};
use crate::domain::{DialogId, text};
use crate::platform::clock;
use crate::platform::files::decode_text;
use crate::platform::git::{Checkout, Head};
use crate::platform::paths::Paths;
use crate::platform::process::{self, ProcessId};
use crate::platform::wake::{self, Topic};
use crate::protocol::inbox::Posted;
use crate::protocol::journal::record::{Entry, Hook, Kind, Record};
use crate::protocol::{journal, launch};
use crate::terminals;

/// A longer payload is read and dropped.
const MAX_PAYLOAD_BYTES: u64 = 128 << 20;
const GIVE_UP_SECONDS: u32 = 3;

/// # Safety
/// The arguments must be those that C's `main` was given.
pub unsafe fn main(count: c_int, arguments: *const *const c_char) {
    exit_silently_on_failure();
    // SAFETY: the caller vouches for `count` C strings.
    let argument = |index| unsafe { CStr::from_ptr(*arguments.add(index)) }.to_bytes();
    let arguments: Vec<&[u8]> = (1..count as usize).map(argument).collect();
    let agent = match arguments[..] {
        // tmux's own hooks call this.
        [b"--tmux-changed", pipe] => {
            wake::send(Path::new(OsStr::from_bytes(pipe)), Topic::Tmux);
            return;
        }
        [b"--agent", name] => name,
        [flag] if let Some(name) = flag.strip_prefix(b"--agent=") => name,
        // Naming `agents::DEFAULT` here would link all of its code.
        _ => DECODERS[0].name().as_bytes(),
    };
    report(agents::decoder(&String::from_utf8_lossy(agent)));
}

fn report(agent: Option<&dyn Decoder>) -> Option<()> {
    let at = Utc::now() + clock::offset();
    // Read first, whatever follows: an agent must never find the pipe closed.
    let payload = read_payload()?;
    let agent = agent?;
    let paths = Paths::from_env().ok()?;
    let process = match agent.pid_variable().and_then(|name| env::var(name).ok()?.parse().ok()) {
        Some(pid) => ProcessId::of(pid),
        None => agents_process(agent),
    }?;
    let ProcessId { pid, started } = process;
    let variable = |name: &str| env::var(name).ok();
    let arguments = || process::arguments(pid);
    let caller = Caller { paths: &paths, variable: &variable, arguments: &arguments };
    let payload = decode_text(&payload);
    let mut report = agent.decode(&payload, &caller)?;
    report.unattended |= agent.is_headless_when_piped() && !process::is_interactive(pid);
    let is_between_turns =
        matches!(report.kind, Kind::Opened | Kind::Prompted | Kind::Working | Kind::Finished);
    if is_between_turns && agent.wants_branch_from_hook() {
        report.branch = report.cwd.as_deref().map(|cwd| branch(cwd).unwrap_or_default());
    }
    let (id, thread) = (DialogId(at), report.thread_name().cloned());
    // A dialog's record names its request. A reply is read later, so the colour never waits for it.
    let turn_end = matches!(report.kind, Kind::Finished | Kind::Stopped | Kind::Failed)
        .then(|| report.clone());
    let request = turn_end.is_none().then(|| agent.content(&payload, &report, &caller)).flatten();
    report.dialog = request.is_some().then_some(id);
    let hook = Hook {
        agent: agent.name().into(),
        pid,
        started,
        pane: terminals::locate(&variable, &|| process::tty(pid)),
        report,
    };
    record(&paths, &Record::new(at, Entry::Hook(Box::new(hook)))).ok()?;
    let content = request.or_else(|| agent.content(&payload, &turn_end?, &caller))?;
    inbox::post(&paths, &Posted { pid, started, thread, id, content }, agent, &payload)
}

fn agents_process(agent: &dyn Decoder) -> Option<ProcessId> {
    let caller = ProcessId::nearest_ancestor_that_is_not_a_shell()?;
    if !agent.is_helper_process(&|| process::arguments(caller.pid)) {
        return Some(caller);
    }
    // Once the agent has exited, some other program has adopted its helper.
    let program = |pid| process::executable(pid)?.canonicalize().ok();
    let parent = process::parent(caller.pid)?;
    ProcessId::of(parent).filter(|_| program(parent) == program(caller.pid))
}

fn branch(cwd: &Path) -> Option<String> {
    const MAX_CHARS: usize = 120;
    let Head::Branch(name) = Checkout::around(cwd)?.head else { return None };
    Some(text::plain(&name).chars().take(MAX_CHARS).collect())
}

/// While headsup is disabled no daemon is started, but the event is kept for when it is enabled.
pub(crate) fn record(paths: &Paths, record: &Record) -> io::Result<()> {
    if !paths.disabled_switch().exists() {
        return launch::deliver(paths, record);
    }
    journal::append(&paths.journal_dir(), &record.encode()?)?;
    wake::send(&paths.wake_pipe(), Topic::Journal);
    Ok(())
}

fn read_payload() -> Option<Vec<u8>> {
    let mut stdin = io::stdin().lock();
    let mut payload = Vec::with_capacity(16 << 10);
    let length = stdin.by_ref().take(MAX_PAYLOAD_BYTES).read_to_end(&mut payload).ok()?;
    if length as u64 == MAX_PAYLOAD_BYTES {
        let _ = io::copy(&mut stdin, &mut io::sink());
        return None;
    }
    Some(payload)
}

/// Covers a panic, a daemon that dies as it is woken, a limit on file sizes,
/// and an input or a disk that never answers.
fn exit_silently_on_failure() {
    std::panic::set_hook(Box::new(|_| leave(0)));
    // SAFETY: the handler only exits.
    unsafe {
        for signal in [libc::SIGALRM, libc::SIGPIPE, libc::SIGXFSZ] {
            libc::signal(signal, leave as *const () as libc::sighandler_t);
        }
        libc::alarm(GIVE_UP_SECONDS);
    }
}

extern "C" fn leave(_signal: c_int) {
    // SAFETY: `_exit` may be called anywhere, signal handlers included.
    unsafe { libc::_exit(0) }
}

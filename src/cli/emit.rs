//! `headsup emit`: lets any script report itself.

use anyhow::{Context, Result, bail};
use chrono::Utc;

use crate::agents::Decoder;
use crate::agents::plain::Script;
use crate::domain::{PaneId, text};
use crate::platform::paths::Paths;
use crate::platform::process::{self, ProcessId};
use crate::protocol::journal::record::{Entry, Hook, Kind, Record, Report};
use crate::terminals;

const MAX_DETAIL_COLUMNS: usize = 200;

#[derive(clap::Args)]
pub struct Args {
    /// idle, working, needs_input, done, error, or ended to take the session away
    state: String,
    /// A few words to show beside the state
    #[arg(long, default_value = "")]
    detail: String,
    /// The process whose end ends the session; by default, this terminal's shell
    #[arg(long)]
    pid: Option<u32>,
}

pub fn run(args: Args, paths: &Paths) -> Result<()> {
    let kind = match args.state.to_lowercase().replace('-', "_").as_str() {
        "idle" => Kind::Opened,
        "working" | "running" => Kind::Working,
        "needs_input" | "waiting" => Kind::AskedQuestion,
        "done" => Kind::Finished,
        "error" | "failed" => Kind::Failed,
        "ended" => Kind::Closed,
        other => {
            bail!("{other:?} is not a state; use idle, working, needs_input, done, error or ended")
        }
    };
    let pid = args.pid.unwrap_or_else(owner);
    let ProcessId { pid, started } =
        ProcessId::of(pid).with_context(|| format!("there is no process {pid}"))?;
    let pane = terminals::current_pane();
    let report = Report {
        kind,
        // A thread of its own keeps it separate from the same shell's commands.
        thread: Some(format!(
            "script-{pid}-{}",
            pane.as_ref().map(PaneId::to_string).unwrap_or_default()
        )),
        note: Some(text::fit(&text::plain(&args.detail), MAX_DETAIL_COLUMNS)),
        cwd: std::env::current_dir().ok(),
        ..Report::default()
    };
    let hook = Hook { agent: Script.name().into(), pid, started, pane, report };
    crate::hook::record(paths, &Record::new(Utc::now(), Entry::Hook(Box::new(hook))))
        .context("cannot write the journal")
}

/// A script's last state must stay after the script ends, so it belongs to the topmost process on
/// this terminal that can be watched. With no terminal, it belongs to the caller.
fn owner() -> u32 {
    let caller = std::os::unix::process::parent_id();
    let Some(tty) = process::tty(caller) else { return caller };
    let on_this_terminal = |pid: &u32| {
        process::parent(*pid).filter(|&parent| process::tty(parent).as_ref() == Some(&tty))
    };
    std::iter::successors(Some(caller), on_this_terminal).last().unwrap_or(caller)
}

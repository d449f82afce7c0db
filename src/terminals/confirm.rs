//! Checking the pane that an environment names against the program that made the process's tty.
//!
//! A terminal that is started from a shell passes that shell's variables on to its own panes, so
//! the environment alone can name a pane of the wrong terminal.

use super::detector::Environment;
use super::list::{self, DETECTORS, TERMINALS};
use crate::domain::PaneId;
use crate::platform::process;

/// The pane that `pid` really is in, given the one that its environment names.
pub fn confirm(named: Option<PaneId>, pid: u32) -> Option<PaneId> {
    let pane = correct(named, pid)?;
    Some(list::of(&pane).complete(pane, pid))
}

/// By the environment that the process started with.
pub fn pane_of_process(pid: u32) -> Option<PaneId> {
    confirm(named_by(pid), pid)
}

pub fn current_pane() -> Option<PaneId> {
    // A command that an agent runs has no terminal of its own.
    let agent = std::env::var("CLAUDE_PID").ok().and_then(|pid| pid.parse().ok());
    let pid = agent.unwrap_or(std::process::id());
    confirm(list::locate(&|name| std::env::var(name).ok(), &|| process::tty(pid)), pid)
}

fn named_by(pid: u32) -> Option<PaneId> {
    let environment = process::environment(pid, &list::variables());
    list::locate(&|name| environment.get(name).cloned(), &|| process::tty(pid))
}

fn correct(named: Option<PaneId>, pid: u32) -> Option<PaneId> {
    let Some(owner) = process::tty_owner(pid) else { return named };
    let names = list::variables();
    let own = process::environment(pid, &names);
    let tty = &|| process::tty(pid);

    let program = process::name(owner).unwrap_or_default();
    if let Some(index) = TERMINALS.iter().position(|terminal| terminal.is_program(&program)) {
        if named.as_ref().is_some_and(|pane| pane.terminal == TERMINALS[index].name()) {
            return named;
        }
        let variable = &|name: &str| own.get(name).cloned();
        if let Some(pane) = (DETECTORS[index].pane)(&Environment { variable, tty }) {
            return Some(pane);
        }
    }

    // A terminal's server may give a pane the variables of the client that asked for it.
    if let Some(pane) = named.as_ref().filter(|pane| list::is_multiplexer(&pane.terminal)) {
        let is_it = |pid| process::name(pid).is_some_and(|name| list::of(pane).is_program(&name));
        // A container's relay is not under the multiplexer either, but keeps its `TERM`.
        let is_another =
            |term: &String| !list::is_multiplexer(term.split(['-', '.']).next().unwrap_or(""));
        if own.get("TERM").is_some_and(is_another) && !process::lineage(owner).any(is_it) {
            return list::locate(&|name| own.get(name).filter(|_| name == "TERM").cloned(), tty);
        }
    }

    // What the owner had itself says nothing about its panes. `TERM` is often the same by chance.
    let inherited = process::environment(owner, &names);
    let is_own = |name: &str| name == "TERM" || own.get(name) != inherited.get(name);
    if own.keys().all(|name| is_own(name)) {
        return named;
    }
    let without = list::locate(&|name| own.get(name).filter(|_| is_own(name)).cloned(), tty);
    if without == named {
        return named;
    }
    // An editor's terminal is part of the editor's pane.
    match process::app_processes(owner).find(|&it| process::draws_in_its_terminal(it)) {
        Some(editor) => pane_of_process(editor),
        None => without,
    }
}

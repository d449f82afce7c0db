//! A terminal device that others write to at the same moment, or that takes no output for a while.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use serde_json::json;

use crate::support::agent::Agent;
use crate::support::pty::Pty;
use crate::support::sandbox::{Running, Sandbox, send_signal};
use crate::support::tmux::Tmux;
use crate::support::{iterm, wait};

const WORKING: &str = "SetColors=tab=srgb:3a82f5";
const CLEARED: &str = "SetColors=tab=default";
const BOUNCE: &str = "RequestAttention=once";

/// Unless a terminal says what it is, tmux writes to it once more some seconds later, and that
/// ends a freeze.
fn attach_known_terminal(tmux: &Tmux) -> (Pty, Running) {
    let (terminal, client) = tmux.attach();
    terminal.await_text("\x1b[>c");
    terminal.type_in("\x1b[>84;0;0c");
    wait::until("tmux to know the terminal", || {
        tmux.run(&["list-clients", "-F#{client_termfeatures}"]).contains("overline")
    });
    (terminal, client)
}

/// Whether tmux has drawn anything for its client, by the time that it has answered a few requests.
fn redraws(tmux: &Tmux, terminal: &Pty) -> bool {
    let list = ["list-clients", "-F#{client_written}"];
    let before = tmux.run(&[&list[..], &[";", "refresh-client", "-t", &terminal.name()]].concat());
    (0..10).any(|_| tmux.run(&list) != before)
}

/// Pauses the terminal over and over while tmux redraws, until that comes between tmux's finding it
/// ready and writing to it. The write then fails just as it does beside another one, which would
/// take two cores to bring about.
fn freeze(tmux: &Tmux, terminal: &Pty) {
    wait::until("tmux's screen to freeze", || {
        std::thread::scope(|scope| {
            let drawing = scope.spawn(|| (0..20).all(|_| redraws(tmux, terminal)));
            while !drawing.is_finished() {
                for takes in [false, true] {
                    terminal.take_output(takes);
                    std::thread::sleep(Duration::from_micros(10));
                }
            }
        });
        !redraws(tmux, terminal)
    });
}

/// To the daemon, a stopped server is one that may be in the middle of a write.
fn while_stopped(tmux: &Tmux, act: impl FnOnce()) {
    send_signal(tmux.pid, libc::SIGSTOP);
    let outcome = catch_unwind(AssertUnwindSafe(act));
    send_signal(tmux.pid, libc::SIGCONT);
    outcome.unwrap();
}

#[test]
fn a_tmux_screen_that_a_write_has_frozen_is_restarted() {
    let mut sandbox = Sandbox::new();
    sandbox.env.insert("ITERM_SESSION_ID", "w0t0p0:A".into());
    let tmux = sandbox.tmux("tmux");
    tmux.run(&["set", "-g", "@claude_spinner_frames", "S"]);
    let (terminal, _client) = attach_known_terminal(&tmux);
    let agent = sandbox.agent("api", tmux.env(&tmux.new_window()));
    let _daemon = sandbox.daemon();
    agent.hooks("StopFailure");
    terminal.await_text("SetColors=tab=srgb:");
    terminal.await_text("✗");

    freeze(&tmux, &terminal);
    while_stopped(&tmux, || {
        agent.hooks("UserPromptSubmit");
        terminal.await_text(WORKING);
    });
    terminal.await_text("✱");
}

#[test]
fn focus_restarts_a_frozen_tmux_screen_and_resizes_no_other() {
    let mut sandbox = Sandbox::new();
    sandbox.logging_stand_in("wezterm", "");
    sandbox.env.extend([("TERM_PROGRAM", "WezTerm".into()), ("WEZTERM_PANE", "7".into())]);
    let tmux = sandbox.tmux("tmux");
    let (terminal, _client) = attach_known_terminal(&tmux);
    let agent = sandbox.agent("api", tmux.env("%0"));
    let _daemon = sandbox.daemon();
    agent.hooks("Stop");
    terminal.await_text("headsup_state=");
    tmux.run(&["set-hook", "-g", "client-resized[9]", "set -g @resized yes"]);
    sandbox.run(&["focus", "api"]).success();
    wait::until("tmux to draw", || redraws(&tmux, &terminal));
    assert_eq!(tmux.format("%0", "#{@resized}"), "");

    freeze(&tmux, &terminal);
    sandbox.run(&["focus", "api"]).success();
    tmux.await_format("%0", "#{@resized}", "yes");
    wait::until("tmux to draw again", || redraws(&tmux, &terminal));
}

/// The tab is around tmux, which sets `@resized` when its client is resized.
fn with_a_coloured_tab(test: impl FnOnce(&Sandbox, &Tmux, &Pty, Agent, Running)) {
    let mut sandbox = Sandbox::new();
    sandbox.env.insert("ITERM_SESSION_ID", "w0t0p0:A".into());
    let tmux = sandbox.tmux("tmux");
    let (terminal, _client) = attach_known_terminal(&tmux);
    let agent = sandbox.agent("api", tmux.env("%0"));
    let daemon = sandbox.daemon();
    agent.hooks("UserPromptSubmit");
    terminal.await_text(WORKING);
    tmux.run(&["set-hook", "-g", "client-resized[9]", "set -g @resized yes"]);
    test(&sandbox, &tmux, &terminal, agent, daemon);
}

fn await_clearing_and_resize(tmux: &Tmux, terminal: &Pty) {
    terminal.await_text(CLEARED);
    tmux.await_format("%0", "#{@resized}", "yes");
}

#[test]
fn clearing_with_no_daemon_restarts_a_frozen_tmux_screen() {
    with_a_coloured_tab(|sandbox, tmux, terminal, _agent, daemon| {
        drop(daemon);
        freeze(tmux, terminal);
        sandbox.run(&["disable"]).success();
        await_clearing_and_resize(tmux, terminal);
    });
}

#[test]
fn clearing_what_an_earlier_daemon_left_restarts_a_frozen_tmux_screen() {
    with_a_coloured_tab(|sandbox, tmux, terminal, agent, daemon| {
        drop((daemon, agent));
        freeze(tmux, terminal);
        let _daemon = sandbox.daemon();
        await_clearing_and_resize(tmux, terminal);
    });
}

#[test]
fn clearing_after_a_server_is_forgotten_restarts_its_frozen_screen() {
    with_a_coloured_tab(|sandbox, tmux, terminal, agent, daemon| {
        terminal.take_output(false);
        agent.hooks("SessionEnd");
        let servers = || sandbox.json(&["status", "--json"])["daemon"]["tmux"].clone();
        wait::until_eq(servers, json!([]));
        daemon.signal(libc::SIGSTOP);
        freeze(tmux, terminal);
        while_stopped(tmux, || {
            daemon.signal(libc::SIGCONT);
            terminal.await_text(CLEARED);
        });
        await_clearing_and_resize(tmux, terminal);
    });
}

/// An agent in an iTerm2 tab of its own, which has been coloured by escape sequence.
fn working_agent<'a>(sandbox: &'a Sandbox, project: &str) -> (Agent<'a>, Pty) {
    let terminal = Pty::open();
    let agent = sandbox.agent_on(project, iterm::env(project), terminal.stdio());
    agent.hooks("UserPromptSubmit");
    terminal.await_text(WORKING);
    (agent, terminal)
}

/// One actor paints all terminals, so once it has painted another it has tried all that came before.
fn await_the_painter(sandbox: &Sandbox) {
    working_agent(sandbox, "web");
}

#[test]
fn a_colour_is_cleared_once_its_terminal_takes_output_again() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let (agent, paused) = working_agent(&sandbox, "api");

    paused.take_output(false);
    agent.hooks("SessionEnd");
    await_the_painter(&sandbox);
    assert!(!paused.written().contains(CLEARED));
    paused.take_output(true);
    paused.await_text(CLEARED);
}

#[test]
fn resync_with_no_daemon_names_a_paused_terminal() {
    let sandbox = Sandbox::new();
    let daemon = sandbox.daemon();
    let (_agent, terminal) = working_agent(&sandbox, "api");
    drop(daemon);

    terminal.take_output(false);
    let said = sandbox.headsup(&["resync"]);
    assert!(said.contains("escape sequences: a terminal takes no output"), "{said}");
    terminal.take_output(true);
    let said = sandbox.headsup(&["resync"]);
    assert!(said.contains("escape sequences: repainted"), "{said}");
}

#[test]
fn a_paused_terminal_is_not_asked_for_attention_long_after() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let (agent, terminal) = working_agent(&sandbox, "api");

    terminal.take_output(false);
    let other = Pty::open();
    let later = sandbox.agent_on("docs", iterm::env("docs"), other.stdio());
    [&agent, &later].iter().for_each(|it| it.hooks("StopFailure"));
    other.await_text(BOUNCE);
    // Like a reconcile, this has the painter forget what expires.
    sandbox.run(&["focus", "api"]);
    await_the_painter(&sandbox);
    terminal.take_output(true);
    wait::until_eq(|| terminal.written().matches("SetColors=tab=srgb").count(), 2);
    agent.hooks("SessionEnd");
    terminal.await_text(CLEARED);
    assert!(!terminal.written().contains(BOUNCE));
}

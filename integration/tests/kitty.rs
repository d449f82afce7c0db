//! A real kitty, on a virtual screen.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use crate::support::agent::{BLUE, Env, ORANGE, RED};
use crate::support::sandbox::{Ran, Running, Sandbox};
use crate::support::{kitty, wait};

/// kitty cannot be asked for a tab's colours, but a tab bar of the user's own is told them.
const TAB_BAR: &str = r#"
import os
from kitty.fast_data_types import get_boss
from kitty.tab_bar import draw_tab_with_fade

def draw_tab(*arguments):
    with open(os.path.expanduser('~/drawn.new'), 'w') as file:
        for tab in get_boss().all_tabs:
            print('-' if tab.active_bg is None else f'{tab.active_bg:06x}', end=' ', file=file)
    os.replace(file.name, os.path.expanduser('~/drawn'))
    return draw_tab_with_fade(*arguments)
"#;

struct Kitty<'a> {
    sandbox: &'a Sandbox,
    address: String,
    _programs: [Running; 2],
}

impl<'a> Kitty<'a> {
    /// It starts with window 1 in one tab.
    fn start(sandbox: &'a Sandbox, address: String) -> Self {
        let mut xvfb = sandbox.command("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut screen = Running(xvfb.spawn().expect("Xvfb is missing; run ./test.sh"));
        let display = BufReader::new(screen.0.stdout.as_mut().unwrap()).lines().next();
        sandbox.write(".config/kitty/tab_bar.py", TAB_BAR);
        sandbox.write(
            ".config/kitty/kitty.conf",
            "allow_remote_control socket-only\ntab_bar_style custom\ntab_bar_min_tabs 1\n\
             update_check_interval 0\n",
        );
        let mut kitty = sandbox.command("kitty");
        kitty.env("DISPLAY", format!(":{}", display.unwrap().unwrap())).stderr(Stdio::null());
        kitty.args(["--listen-on", &address, "sleep", "3600"]);
        let kitty = Running(kitty.spawn().expect("kitty is missing; run ./test.sh"));
        let kitty = Self { sandbox, address, _programs: [kitty, screen] };
        kitty.await_tabs(&["-"]);
        kitty
    }

    fn on_a_socket(sandbox: &'a Sandbox) -> Self {
        Self::start(sandbox, format!("unix:{}", sandbox.scratch("kitty").display()))
    }

    #[track_caller]
    fn run(&self, arguments: &[&str]) -> String {
        let mut kitty = self.sandbox.command("kitty");
        kitty.args(["@", "--to", &self.address]).args(arguments);
        Ran::from(kitty.output().unwrap()).success().trim().into()
    }

    /// `kind` is `window` for a split, `tab` or `os-window`.
    fn open(&self, kind: &str) -> Env {
        self.env(&self.run(&["launch", "--type", kind, "sleep", "3600"]))
    }

    fn env(&self, window: &str) -> Env {
        kitty::env(&self.address, window)
    }

    /// `-` for a tab with its own colour.
    #[track_caller]
    fn await_tabs(&self, colors: &[&str]) {
        wait::until_eq(|| self.sandbox.read("drawn").trim().to_owned(), colors.join(" "));
    }

    /// The window that typing would reach.
    fn focused(&self) -> Option<u64> {
        let listing: Value = serde_json::from_str(&self.run(&["ls"])).unwrap();
        let focused =
            |list: &Value| list.as_array()?.iter().find(|it| it["is_focused"] == true).cloned();
        focused(&focused(&focused(&listing)?["tabs"])?["windows"])?["id"].as_u64()
    }
}

#[test]
fn a_tab_shows_its_most_urgent_split_wherever_that_goes() {
    let sandbox = Sandbox::new();
    let kitty = Kitty::on_a_socket(&sandbox);
    let (api, web) =
        (sandbox.agent("api", kitty.env("1")), sandbox.agent("web", kitty.open("window")));
    let db = sandbox.agent("db", kitty.open("window"));
    let _daemon = sandbox.daemon();
    web.hooks("UserPromptSubmit PermissionRequest");
    kitty.await_tabs(&[ORANGE]);
    api.hooks("UserPromptSubmit");
    db.hooks("StopFailure");
    db.await_state("error");
    sandbox.next_heartbeat();
    kitty.await_tabs(&[ORANGE]);

    kitty.run(&["detach-window", "--match", "id:2", "--target-tab", "new"]);
    kitty.await_tabs(&[RED, ORANGE]);
    drop(db);
    kitty.await_tabs(&[BLUE, ORANGE]);
    // Its window is gone by the time that the session ends.
    kitty.run(&["close-window", "--match", "id:1"]);
    drop(api);
    kitty.await_tabs(&["-", ORANGE]);
}

#[test]
fn focus_raises_a_window_also_around_tmux() {
    let sandbox = Sandbox::new();
    // An abstract name, as kitty's manual suggests for Linux.
    let kitty = Kitty::start(&sandbox, format!("unix:@{}", sandbox.home.display()));
    let tmux = sandbox.tmux("tmux");
    let socket = tmux.socket.to_str().unwrap();
    // kitty might find another tmux than the server's, and not every build of tmux knows its TERM.
    let program = which::which("tmux").unwrap();
    let attach = ["env", "TERM=xterm-256color", program.to_str().unwrap(), "-S", socket, "attach"];
    kitty.run(&[&["launch", "--type", "os-window"], &attach[..]].concat());
    wait::until("the client to attach", || !tmux.run(&["list-clients"]).is_empty());
    kitty.open("tab");
    let (api, web) = (sandbox.agent("api", kitty.env("1")), sandbox.agent("web", tmux.env("%0")));
    let _daemon = sandbox.daemon();
    api.hooks("UserPromptSubmit");
    web.hooks("UserPromptSubmit PermissionRequest");
    web.await_state("needs_input");

    for (command, window) in [(&["focus", "api"][..], 1), (&["next"], 2)] {
        sandbox.headsup(command);
        wait::until_eq(|| kitty.focused(), Some(window));
    }
}

#[test]
fn with_the_daemon_down_disable_clears_and_resync_paints() {
    let sandbox = Sandbox::new();
    let kitty = Kitty::on_a_socket(&sandbox);
    let (agent, daemon) = (sandbox.agent("api", kitty.env("1")), sandbox.daemon());
    agent.hooks("UserPromptSubmit");
    kitty.await_tabs(&[BLUE]);
    drop(daemon);
    for (command, color) in
        [("disable", "-"), ("enable", "-"), ("resync", BLUE), ("uninstall --yes", "-")]
    {
        sandbox.headsup(&command.split(' ').collect::<Vec<_>>());
        kitty.await_tabs(&[color]);
    }
}

#[test]
fn diagnose_passes_and_repeats_kittys_own_refusal() {
    let sandbox = Sandbox::new();
    sandbox.headsup(&["install", "--no-service"]);
    let (kitty, _daemon) = (Kitty::on_a_socket(&sandbox), sandbox.daemon());
    // kitty answers nothing while it compiles its shaders, which is slow without a graphics card.
    let diagnose = |window| {
        let run = || sandbox.run_in(&kitty.env(window), &["diagnose"]);
        wait::until_some("kitty", || Some(run()).filter(|it| !it.stdout.contains("did not answer")))
    };
    assert!(diagnose("1").success().contains("has taken a colour"));
    let said = diagnose("9").failure();
    assert!(said.contains("kitty refused: ") && said.contains("window_id:9"), "{said}");
}

//! The terminals that go by their ttys, and variables that are only inherited.

use crate::support::agent::{Agent, Env};
use crate::support::pty::Pty;
use crate::support::sandbox::{HOOK, Running, Sandbox};
use crate::support::wait;

const WORKING: &str = "\x1b]0;🔵 Claude · api\x07";

fn env(pairs: &[(&'static str, &str)]) -> Env {
    pairs.iter().map(|&(name, value)| (name, value.into())).collect()
}

fn working_in_the_foreground<'a>(sandbox: &'a Sandbox, pty: &Pty, env: Env) -> Agent<'a> {
    let (mut agent, mut sleep) = (sandbox.agent("api", env.clone()), sandbox.command("sleep"));
    agent.process = Running(pty.control(sleep.arg("3600")).envs(env).spawn().unwrap());
    agent.hooks("UserPromptSubmit");
    agent.await_state("working");
    agent
}

#[test]
fn a_terminal_with_no_tab_colour_gets_a_title_and_nothing_else() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    for (terminal, pair) in [
        ("other", ("TERM", "xterm-256color")),
        ("foot", ("TERM", "foot")),
        ("alacritty", ("ALACRITTY_LOG", "/log")),
        ("gnome-terminal", ("GNOME_TERMINAL_SCREEN", "/screen/a_b")),
        ("terminal-app", ("TERM_PROGRAM", "Apple_Terminal")),
        ("warp", ("TERM_PROGRAM", "WarpTerminal")),
    ] {
        let pty = Pty::open();
        let agent = working_in_the_foreground(&sandbox, &pty, env(&[pair]));
        assert_eq!(agent.session()["terminal"], terminal);
        pty.await_text(WORKING);
        sandbox
            .run_in(
                &[agent.env.clone(), vec![("CLAUDE_PID", agent.pid().to_string())]].concat(),
                &["resync"],
            )
            .success();
        drop(agent);
        wait::until_eq(|| pty.written().replace(WORKING, ""), "\x1b]0;\x07");
    }
}

#[test]
fn a_title_is_set_again_after_the_agent_has_set_its_own() {
    let (sandbox, pty) = (Sandbox::new(), Pty::open());
    let _daemon = sandbox.daemon();
    let _agent = working_in_the_foreground(&sandbox, &pty, env(&[("TERM_PROGRAM", "vscode")]));
    let painted = format!("\x1b]9;4;3\x07{WORKING}");
    wait::until("a second title", || pty.written().matches(&painted).count() > 1);
}

#[test]
fn a_terminal_that_would_print_a_sequence_gets_none() {
    let (sandbox, pty) = (Sandbox::new(), Pty::open());
    let _daemon = sandbox.daemon();
    let pane = [("TERM", "dumb"), ("SSH_TTY", &pty.name())];
    let _agent = working_in_the_foreground(&sandbox, &pty, env(&pane));
    sandbox.next_heartbeat();
    assert_eq!(pty.written(), "");
}

#[test]
fn the_state_is_reported_by_osc_7501_and_cleared() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    for pair in [("TERM_PROGRAM", "ghostty"), ("KITTY_WINDOW_ID", "1"), ("ITERM_SESSION_ID", "A")] {
        let pty = Pty::open();
        let agent = working_in_the_foreground(&sandbox, &pty, env(&[pair]));
        agent.hooks("PermissionRequest");
        pty.await_text("\x1b]7501;state=blocked:id=headsup:app=claude\x07");
        drop(agent);
        pty.await_text("\x1b]7501;state=clear:id=headsup\x07");
    }
}

#[test]
fn terminal_app_is_asked_for_the_tty_and_warp_for_its_link() {
    let sandbox = Sandbox::new();
    for program in ["osascript", "open", "xdg-open"] {
        sandbox.stand_in(program, r#"for last; do :; done; echo "$last" >> "$HOME/asked""#);
    }
    let (_daemon, [apple, warp]) = (sandbox.daemon(), [(); 2].map(|()| Pty::open()));
    for (pty, program) in [(&apple, "Apple_Terminal"), (&warp, "WarpTerminal")] {
        let pane = env(&[("TERM_PROGRAM", program), ("WARP_FOCUS_URL", "warp://session/a1")]);
        let agent = working_in_the_foreground(&sandbox, pty, pane);
        sandbox.headsup(&["focus", &agent.pid().to_string()]);
    }
    assert_eq!(sandbox.read("asked"), format!("{}\nwarp://session/a1\n", apple.name()));
}

/// Runs an agent on a tty of its own. As `editor` it draws in its own terminal, and else it stands
/// for a terminal with a window, which leaves that one alone.
const TERMINAL: &str = r#"
import os, pty, sys, tty
if sys.argv[1] == "editor":
    tty.setraw(0)
pid, master = pty.fork()
if pid == 0:
    os.environ.update(it.split("=", 1) for it in sys.argv[3:])
    event = '{"hook_event_name":"UserPromptSubmit","cwd":"/%s"}' % sys.argv[1]
    os.execlp("sh", "sh", "-c", 'echo "$1" | CLAUDE_PID=$$ "$0"; read -r line', sys.argv[2], event)
while True:
    with open(sys.argv[1] + ".written", "ab") as file:
        file.write(os.read(master, 999))
"#;

#[test]
fn a_terminal_that_was_started_from_a_pane_does_not_paint_that_pane_but_an_editor_does() {
    let sandbox = Sandbox::new();
    let (tmux, _daemon) = (sandbox.tmux("tmux"), sandbox.daemon());
    let script = sandbox.write("terminal.py", TERMINAL);
    let [window, editor] = ["window", "editor"].map(|kind| {
        let command = ["python3", script.to_str().unwrap(), kind, HOOK];
        tmux.run(&[&["new-window", "-dP", "-F#{pane_id}"], &command[..]].concat())
    });
    tmux.await_status(&editor, "working");
    wait::until("its own title", || sandbox.read("window.written").contains("🔵 Claude · window"));
    tmux.await_status(&window, "");
    assert_eq!(sandbox.read("editor.written"), "");
}

#[test]
fn a_terminals_server_does_not_paint_the_pane_that_asked_it_for_a_window() {
    let sandbox = Sandbox::new();
    let (tmux, _daemon) = (sandbox.tmux("tmux"), sandbox.daemon());
    let of_client = tmux.env("%0").into_iter().map(|(name, value)| format!("{name}={value}"));
    let mut server = sandbox.command("python3");
    server.arg(sandbox.write("terminal.py", TERMINAL)).args(["window", HOOK]).args(of_client);
    let _server = Running(server.arg("TERM=rxvt-unicode").spawn().unwrap());
    wait::until("its own title", || sandbox.read("window.written").contains("🔵 Claude · window"));
    tmux.await_status("%0", "");
}

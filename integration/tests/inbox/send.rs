//! `headsup send`, to a stand-in that records every byte that it is typed.

use crate::support::agent::{Agent, Env};
use crate::support::pty::Pty;
use crate::support::sandbox::{HEADSUP, HOOK, Ran, Running, Sandbox};
use crate::support::tmux::Tmux;
use crate::support::wait;

/// Draws a prompt as Claude Code does, and starts a turn at Enter.
const PROMPT: &str = r#"
stty raw -echo
hook() { echo "{\"hook_event_name\":\"$1\",\"cwd\":\"$HOME/shop\"}" | CLAUDE_PID=$$ "$HOOK"; }
draw() { printf '\033[?2004h\033[H\033[J──\r\n❯\302\240%s\r\n──' "$1"; }
draw ''; hook SessionStart
while key=$(dd bs=1 count=1 2>/dev/null | tee -a "$HOME/typed" | od -An -tx1) && [ "$key" ]; do
    case $key in
        *0d) draw ''; [ -e "$HOME/swallow" ] || hook UserPromptSubmit ;;
        *15) draw ''; hook Stop ;;
        *07) hook PermissionRequest ;;
        *) draw draft ;;
    esac
done
"#;

pub fn start<'a>(sandbox: &'a Sandbox, shell_command: &str) -> Tmux<'a> {
    sandbox.stand_in("prompt", &format!("HOOK='{HOOK}'{PROMPT}"));
    let tmux = sandbox.tmux("tmux");
    tmux.run(&["respawn-pane", "-k", "-t%0", shell_command]);
    tmux
}

#[track_caller]
fn await_state(sandbox: &Sandbox, state: &str) {
    wait::until_eq(|| sandbox.status()["sessions"][0]["state"].clone(), state);
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, text: &str, why: &str) {
    let typed = sandbox.read("typed");
    let error = sandbox.run(&["send", "shop", text]).failure();
    assert!(error.contains("nothing was typed") && error.contains(why), "{error}");
    assert_eq!(sandbox.read("typed"), typed);
}

#[test]
fn a_prompt_is_pasted_and_submitted_only_at_a_free_prompt() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let tmux = start(&sandbox, "exec prompt");
    await_state(&sandbox, "idle");
    assert_refused(&sandbox, " !rm x", "shell command");
    assert_refused(&sandbox, "a\x1b[201~\rb", "control character");
    tmux.run(&["copy-mode", "-t%0"]);
    assert_refused(&sandbox, "hi", "copy mode");
    tmux.run(&["send-keys", "-t%0", "-X", "cancel"]);

    sandbox.headsup(&["send", "shop", "-#{a}\r\nb;"]);
    assert_eq!(sandbox.read("typed"), "\x1b[200~-#{a}\x1b[201~\x1b[200~\nb;\x1b[201~\r");
    assert_eq!(tmux.run(&["list-buffers"]), "");
    await_state(&sandbox, "working");
    assert_refused(&sandbox, "hi", "in a turn");
    tmux.run(&["send-keys", "-t%0", "C-g"]);
    await_state(&sandbox, "needs_input");
    assert_refused(&sandbox, "hi", "a dialog is open");
    tmux.run(&["send-keys", "-t%0", "C-u", "x"]);
    wait::until("a draft", || tmux.run(&["capture-pane", "-pt%0"]).contains("draft"));
    assert_refused(&sandbox, "hi", "a draft");
}

#[test]
fn a_prompt_that_begins_no_turn_is_a_failure_unless_it_is_a_command() {
    let sandbox = Sandbox::new();
    sandbox.write("swallow", "");
    let (_daemon, _tmux) = (sandbox.daemon(), start(&sandbox, "exec prompt"));
    await_state(&sandbox, "idle");
    assert!(sandbox.run(&["send", "shop", "hi"]).failure().contains("no turn has begun"));
    sandbox.headsup(&["send", "shop", "/help"]);
}

#[test]
fn an_agent_that_is_not_in_the_foreground_is_not_typed_to() {
    let sandbox = Sandbox::new();
    let _daemon = sandbox.daemon();
    let tmux = start(&sandbox, "exec sh -i");
    tmux.run(&["send-keys", "-t%0", "prompt", "Enter"]);
    await_state(&sandbox, "idle");
    let pid = sandbox.status()["sessions"][0]["pid"].as_u64().unwrap();
    crate::support::sandbox::send_signal(pid as u32, libc::SIGSTOP);
    wait::until("the shell", || tmux.run(&["capture-pane", "-pt%0"]).contains("Stopped"));
    assert_refused(&sandbox, "hi", "not in the foreground");
    crate::support::sandbox::send_signal(pid as u32, libc::SIGKILL);
}

/// An agent in the foreground of `pty`.
fn agent_on<'a>(sandbox: &'a Sandbox, pty: &Pty, env: Env) -> Agent<'a> {
    let mut agent = sandbox.agent("shop", env);
    agent.process = Running(pty.control(sandbox.command("sleep").arg("3600")).spawn().unwrap());
    agent.hooks("SessionStart");
    agent
}

#[test]
fn iterm2_gets_enter_only_while_the_text_shows_at_the_prompt() {
    let sandbox = Sandbox::new();
    let (iterm, pty) = (sandbox.iterm(), Pty::open());
    let env = iterm.tab("A");
    let _daemon = sandbox.daemon();
    let agent = agent_on(&sandbox, &pty, env);
    iterm.await_tab("A", crate::support::agent::WHITE);
    let show = |text: &str| iterm.app().print("A", &format!("──\n{text}\n──"));
    let typed = || iterm.app().sessions["A"].typed.clone();
    show("❯\u{a0}");
    assert_refused(&sandbox, "hi", "inside another program");
    iterm.app().set_variable("A", "tty", pty.name());

    // An agent may send a prompt, but none of the client's commands, which open dialogs.
    let as_agent = |text: &str| {
        let mut send = sandbox.command(HEADSUP);
        send.env("CLAUDE_PID", agent.pid().to_string()).args(["send", "shop", text]);
        std::thread::spawn(move || Ran::from(send.output().unwrap()))
    };
    assert!(as_agent("/permissions").join().unwrap().failure().contains("inside an agent"));
    let interrupted = as_agent("a");
    wait::until_eq(typed, "\x1b[200~a\x1b[201~");
    assert_refused(&sandbox, "hi", "another prompt");
    show(" Proceed?\n ❯ 1. Yes");
    assert!(interrupted.join().unwrap().failure().contains("typed but not submitted"));

    show("❯\u{a0}");
    let sending = as_agent("b\nc");
    let pastes = "\x1b[200~a\x1b[201~\x1b[200~b\x1b[201~\x1b[200~\nc\x1b[201~";
    wait::until_eq(typed, pastes);
    show("❯\u{a0}b\n  c");
    wait::until_eq(typed, format!("{pastes}\r"));
    agent.hooks("UserPromptSubmit");
    sending.join().unwrap().success();
}

//! Bringing sessions back: `restore`, `recent` and `resume`.

mod endings;
mod iterm2;
mod recent;
mod safety;
mod tmux;

use crate::support::sandbox::{Running, Sandbox, send_signal};
use crate::support::tmux::Tmux;

/// A daemon, a tmux server, and a `claude` to run in it.
fn set_up(sandbox: &Sandbox) -> (Running, Tmux<'_>) {
    sandbox.resumable_claude();
    std::fs::create_dir(sandbox.scratch("sockets")).unwrap();
    (sandbox.daemon(), sandbox.tmux("sockets/tmux"))
}

/// Each in a window and a folder of its own, which has the conversation's name. Returns the panes.
pub fn converse(sandbox: &Sandbox, tmux: &Tmux, ids: &[&str]) -> Vec<String> {
    let start = |id: &&str| {
        let pane = tmux.shell(sandbox, &["new-window"], id);
        tmux.converse(sandbox, &pane, id, "claude");
        pane
    };
    let panes = ids.iter().map(start).collect();
    sandbox.await_saved("layouts.json", "\"frame\"", ids.len());
    sandbox.await_saved("sessions.json", "\"done\"", ids.len());
    panes
}

/// Nothing gets to say a word, and the folder of tmux's socket is emptied.
pub fn cut_the_power(sandbox: &Sandbox, daemon: Running, tmux: &Tmux) {
    let status = sandbox.status();
    drop(daemon);
    for session in status["sessions"].as_array().unwrap() {
        send_signal(session["pid"].as_u64().unwrap() as u32, libc::SIGKILL);
    }
    tmux.quit(sandbox);
    std::fs::remove_dir_all(tmux.socket.parent().unwrap()).unwrap();
}

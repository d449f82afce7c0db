//! The local pane that holds a login takes the state of the sessions in it.

use super::Machines;
use crate::support::sandbox::HOOK;
use crate::support::sshd::Network;
use crate::support::tmux::Tmux;
use crate::support::wait;

/// Returns the local pane.
fn log_in(local: &Tmux, command: &str) -> String {
    local.run(&["new-window", "-dP", "-F#{pane_id}", &format!("exec ssh -t devbox {command}")])
}

#[test]
fn the_pane_around_a_remote_tmux_shows_its_most_urgent_session_and_next_goes_there() {
    let machines = Machines::new();
    let Machines { here, there, sshd } = &machines;
    let _daemons = machines.connect();
    let (local, remote) = (here.tmux("tmux"), there.tmux("tmux"));
    let _user = local.attach();
    let hidden = remote.new_window();
    // The login's own `PATH` may lead to another version than the server's.
    let tmux = which::which("tmux").unwrap();
    let pane = log_in(&local, &format!("{} -S {} attach", tmux.display(), remote.socket.display()));
    wait::until("the login", || !remote.run(&["list-clients"]).is_empty());
    let (api, web) =
        (there.agent("api", remote.env("%0")), there.agent("web", remote.env(&hidden)));
    let shown = "#{@headsup_state} #{@headsup_name}";

    api.hooks("UserPromptSubmit");
    local.await_format(&pane, shown, "working api@devbox");
    web.hooks("UserPromptSubmit Stop");
    local.await_format(&pane, shown, "done web@devbox");
    assert_eq!(local.format("%0", shown), " ");
    assert_eq!(here.session_called("web@devbox")["local_pane"], pane);

    here.headsup(&["next"]);
    assert_eq!(local.format("main", "#{pane_id}"), pane);
    assert_eq!(remote.format("main", "#{pane_id}"), hidden);
    wait::until_eq(|| web.session()["seen"].clone(), true);
    local.await_format(&pane, shown, "working api@devbox");

    // The login goes with the link, and its pane must not keep the last state.
    local.run(&["set", "-g", "remain-on-exit", "on"]);
    sshd.set_network(Network::Stalled);
    local.await_format(&pane, "#{@headsup_state}", "unreachable");
    sshd.set_network(Network::Cut);
    local.await_format(&pane, shown, " ");
}

#[test]
fn of_several_logins_without_tmux_each_shows_its_own_session() {
    let machines = Machines::new();
    let Machines { here, there, sshd } = &machines;
    // With no relay between, the host sees each login's own port.
    here.write(here.scratch("ssh_config"), "");
    here.know_host("devbox", sshd, sshd.port);
    let _daemons = machines.connect();
    let event = r#""{\"hook_event_name\":\"$1\",\"cwd\":\"/$2\"}""#;
    there.stand_in("agent", &format!("echo {event} | CLAUDE_PID=$$ '{HOOK}'; exec sleep 3600"));
    let local = here.tmux("tmux");
    let panes = ["sleep 3600", "agent UserPromptSubmit api", "agent PermissionRequest web"]
        .map(|command| log_in(&local, command));
    for (pane, expected) in
        panes.iter().zip([" ", "working api@devbox", "needs_input web@devbox"]).rev()
    {
        local.await_format(pane, "#{@headsup_state} #{@headsup_name}", expected);
    }
}

#[test]
fn a_session_that_no_pane_shows_gets_a_tab_from_next() {
    let machines = Machines::new();
    let Machines { here, there, .. } = &machines;
    let _daemons = machines.connect();
    let (local, remote) = (here.tmux("tmux"), there.tmux("tmux"));
    local.run(&["set", "-g", "default-command", "exec bash --norc"]);
    let _user = local.attach();
    here.run_in(&local.env("%0"), &["tmux", "init"]).success();
    let hidden = remote.new_window();
    let (api, web) =
        (there.agent("api", remote.env("%0")), there.agent("web", remote.env(&hidden)));
    api.hooks("UserPromptSubmit");
    web.hooks("UserPromptSubmit PermissionRequest");
    here.await_session("web@devbox", "needs_input");

    local.await_format("main", "#{@claude_status_summary}", "?1 ✱1");

    // As the jump key runs it: with a server, but no pane.
    here.run_in(&local.env("%0")[..1], &["next"]).success();
    local.await_format("main", "#{window_index} #{@headsup_name}", "1 web@devbox");
    assert_eq!(remote.run(&["list-clients", "-F#{pane_id}"]), hidden);
    here.headsup(&["focus", "api@devbox"]);
    assert_eq!(remote.run(&["list-clients", "-F#{pane_id}"]), "%0");
    assert_eq!(local.format("main", "#{session_windows}"), "2");
}

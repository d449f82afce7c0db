//! Bringing back a host's sessions from here.

use serde_json::json;

use super::Machines;
use crate::restore::{converse, cut_the_power};
use crate::support::wait;

#[test]
fn after_a_hosts_reboot_its_tmux_comes_back_there_and_a_bare_login_in_a_tab_here() {
    let machines = Machines::new();
    let Machines { here, there, .. } = &machines;
    there.resumable_claude();
    std::fs::create_dir(there.scratch("sockets")).unwrap();
    let [_daemon, remote_daemon] = machines.connect();
    let (local, remote) = (here.tmux("tmux"), there.tmux("sockets/tmux"));
    local.run(&["set", "-g", "default-command", "exec bash --norc"]);
    converse(there, &remote, &["api"]);
    // The test cannot restart a machine, so it takes two logins to tell a loss from a closed tab.
    for name in ["web", "docs"] {
        let login =
            format!("exec ssh -t devbox 'mkdir ~/{name}; cd ~/{name}; ID={name} exec claude'");
        let pane = local.run(&["new-window", "-dP", "-F#{pane_id}", &login]);
        here.await_session(&format!("{name}@devbox"), "idle");
        local.enter(&pane, "say hello");
    }
    there.await_saved("sessions.json", r#""state":"done""#, 3);
    cut_the_power(there, remote_daemon, &remote);
    here.await_host("devbox", false);
    let _remote_daemon = there.daemon();
    here.await_host("devbox", true);

    let listed = here.json(&["restore", "--dry-run", "--json"]);
    let first = &listed["sessions"][0];
    assert_eq!(json!([first["host"], first["command"][0]]), json!(["devbox", "ssh"]));
    let printed = here.run_in(&local.env("%0"), &["restore", "--yes"]).success();
    assert!(printed.contains("✓ api@devbox") && printed.contains("✓ web@devbox"), "{printed}");
    let shown = |name| {
        let session = here.session_called(name);
        json!([session["terminal"], session["local_pane"].is_string()])
    };
    wait::until_eq(|| shown("api@devbox"), json!(["tmux", false]));
    wait::until_eq(|| shown("web@devbox"), json!(["ssh", true]));
    wait::until_eq(|| there.read("launches").matches("--resume").count(), 3);
    assert_eq!(here.offered(), [""; 0]);
}

//! `headsup host`, and what a host's sessions look like here.

use std::fs;

use serde_json::json;

use super::{Machines, TELL};
use crate::support::sandbox::{HEADSUP, Sandbox};
use crate::support::spending::payload;
use crate::support::wait;

#[test]
fn a_hosts_sessions_are_listed_beside_our_own_until_it_is_removed() {
    let machines = Machines::new();
    let Machines { here, there, .. } = &machines;
    let tmux = there.tmux("tmux");
    let (own, far) = (here.agent("api", vec![]), there.agent("api", tmux.env("%0")));
    own.hooks("UserPromptSubmit");
    far.hooks("UserPromptSubmit");
    let _daemons = machines.connect();

    assert_eq!(here.status()["hosts"], json!([{"name": "devbox", "connected": true}]));
    let facts = |name| {
        let session = here.session_called(name);
        json!([session["host"], session["reachable"], session["state"], session["transcript"]])
    };
    assert_eq!(facts("api@devbox"), json!(["devbox", true, "working", null]));
    assert_eq!(facts("api"), json!([null, true, "working", own.transcript()]));
    wait::until_eq(|| here.session_called("api@devbox")["place"].clone(), "devbox:main:0");
    assert_eq!(there.status()["sessions"].as_array().unwrap().len(), 1);
    assert_eq!(here.json(&["host", "list", "--json"])["hosts"][0]["sessions"], 1);

    far.hooks("Stop");
    here.headsup(&["wait", "api@devbox", "--until", "done", "--timeout", "20"]);
    assert!(here.headsup(&["status"]).contains("api@devbox"));
    wait::until("the status line", || {
        here.statusline(&payload("s", 1, 1.0, 0)).contains("api@devbox")
    });
    wait::until_eq(|| here.read("told"), "api@devbox\n");

    here.headsup(&["host", "remove", "DevBox"]);
    wait::until("the session to go", || here.session_called("api@devbox").is_null());
    assert_eq!(here.status()["hosts"], json!([]));
    assert_eq!(here.read(".config/headsup/config.toml"), TELL);
    assert!(here.run(&["host", "remove", "devbox"]).failure().contains("no host is called"));
    assert_eq!((there.read("told"), here.restarts()), (String::new(), json!({})));
}

#[test]
fn each_failure_to_connect_names_its_cure_and_adds_nothing() {
    let machines = Machines::new();
    let Machines { here, there, sshd } = &machines;
    let refusal = |cure: &str| {
        let printed = here.run(&["host", "add", "devbox"]).failure();
        assert!(printed.contains(cure), "{printed}");
        assert_eq!(here.read(".config/headsup/config.toml"), TELL);
    };
    refusal("run `headsup start` there");
    fs::remove_file(there.home.join(".local/bin/headsup")).unwrap();
    refusal("headsup is not installed there");
    there.stand_in("headsup", "echo \"error: unrecognized subcommand 'serve'\" >&2; exit 2");
    refusal("too old to be followed; run `headsup update` there");
    there.stand_in("headsup", r#"printf 'Welcome!\nnoise{"headsup":"9.0.0","protocol":99}\n'"#);
    refusal("9.0.0 speaks protocol 99");
    sshd.refuse_the_key();
    refusal("`ssh devbox` must work without a password");

    // Not even where the user's own settings would accept a new key.
    let [config, known] = ["ssh_config", "known_hosts"].map(|file| here.scratch(file));
    here.write(&config, here.read(&config) + "StrictHostKeyChecking accept-new\n");
    here.write(&known, "");
    refusal("run `ssh devbox` once");
    assert_eq!(here.read(known), "");
}

#[test]
fn any_command_that_carries_standard_streams_will_do_and_starts_the_daemon_there() {
    let [here, there] = [(); 2].map(|()| Sandbox::new());
    let _daemon = here.daemon();
    let home = format!("HOME={}", there.home.display());
    here.headsup(&["host", "add", "box", "--", "env", &home, HEADSUP, "serve", "--stdio"]);
    let agent = there.agent("api", vec![]);
    agent.hooks("UserPromptSubmit");
    here.await_session("api@box", "working");
    drop(agent);
    wait::until("the session to end", || here.session_called("api@box").is_null());

    let itself = here.run(&["host", "add", "me", "--", HEADSUP, "serve", "--stdio"]).failure();
    assert!(itself.contains("this machine's own daemon"), "{itself}");
    // Or the link would start the host's daemon again.
    here.headsup(&["host", "remove", "box"]);
}

#[test]
fn a_host_leaves_the_commented_settings_in_their_section() {
    let machines = Machines::new();
    let here = &machines.here;
    let (file, before) = (".config/headsup/config.toml", "[telemetry]\n# endpoint = 'x'\n");
    here.configure(before);
    let _daemons = machines.connect();
    assert_eq!(here.read(file), format!("{before}\n[[hosts]]\nname = \"devbox\"\n"));
    here.headsup(&["host", "remove", "devbox"]);
    assert_eq!(here.read(file), before);
}

//! Links that are cut or stall, daemons that restart, and clocks that differ.

use std::fs::File;

use serde_json::{Value, json};

use super::Machines;
use crate::support::sandbox::{HEADSUP, Running};
use crate::support::sshd::Network;
use crate::support::wait;
use crate::support::watch::Watch;

#[test]
fn a_lost_link_is_unreachable_and_no_wait_is_lost_or_told_twice() {
    let machines = Machines::new();
    let Machines { here, there, sshd } = &machines;
    let [mut local, mut remote] = machines.connect();
    let [api, web, last] = ["api", "web", "last"].map(|name| there.agent(name, vec![]));
    let log = here.scratch("watched");
    let mut watch = here.command(HEADSUP);
    let _watch = Running(
        watch.args(["watch", "--json"]).stdout(File::create(&log).unwrap()).spawn().unwrap(),
    );
    let (_hook, _) = api.ask(here, "Bash", json!({"command": "ls"}));
    web.hooks("UserPromptSubmit");
    wait::until_eq(|| here.read("told"), "api@devbox\n");
    let watched = |name: &str, field: &str| {
        let text = here.read(&log);
        let lines = text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let own = lines.filter(|line| line["session"]["name"] == name);
        Vec::from_iter(own.map(|line| line[field].as_str().unwrap().to_owned()))
    };
    let states_of = |name: &str| watched(name, "to").join(" ");
    wait::until("the watcher", || states_of("web@devbox").ends_with("working"));
    let assert_unreachable = || {
        here.await_host("devbox", false);
        here.await_session("api@devbox", "unreachable");
        assert_eq!(here.session_called("api@devbox")["reachable"], false);
        assert_eq!(here.inbox(), [] as [Value; 0]);
        for command in ["inbox", "next"] {
            assert!(here.run(&[command]).stderr.contains("devbox is unreachable"), "{command}");
        }
    };

    // With no follower, the host tells its own user.
    sshd.set_network(Network::Cut);
    assert_unreachable();
    wait::until("the watcher", || states_of("web@devbox").ends_with("unreachable"));
    // Held back, or an error that lasts until the next hook has started would be told too.
    remote.signal(libc::SIGSTOP);
    web.hooks("StopFailure UserPromptSubmit Stop");
    remote.signal(libc::SIGCONT);
    wait::until("the host's own alert", || there.read("told").contains("web"));
    let told_there = there.read("told");
    sshd.set_network(Network::Up);
    assert_eq!(here.json(&["host", "list", "--json"])["hosts"][0]["connected"], true);
    here.await_session("web@devbox", "done");
    wait::until("each step", || {
        states_of("web@devbox").ends_with("unreachable error working done")
    });

    sshd.set_network(Network::Stalled);
    assert_unreachable();
    assert!(here.headsup(&["status"]).contains("devbox is unreachable"));
    sshd.set_network(Network::Up);
    here.await_session("api@devbox", "needs_input");

    for (sandbox, daemon) in [(there, &mut remote), (here, &mut local)] {
        daemon.signal(libc::SIGKILL);
        wait::until("the watcher", || states_of("api@devbox").ends_with("unreachable"));
        *daemon = sandbox.daemon();
        wait::until("the watcher", || states_of("api@devbox").ends_with("needs_input"));
    }
    here.drill("host devbox", "panic");
    wait::until_eq(|| here.restarts(), json!({"host devbox": 1}));
    here.await_host("devbox", true);

    last.hooks("UserPromptSubmit Stop");
    wait::until("a later alert", || here.read("told").contains("last"));
    assert_eq!(here.read("told"), "api@devbox\nlast@devbox\n");
    assert_eq!((there.read("told"), told_there.contains("api")), (told_there.clone(), false));
    assert!(!states_of("api@devbox").contains("ended"), "{}", states_of("api@devbox"));
    // A state that has outlasted a loss dates from its return, to the second.
    let times = watched("api@devbox", "at");
    assert!(times.is_sorted_by_key(|time| &time[..19]), "{times:?}");
}

#[test]
fn a_hosts_wait_is_not_told_again_after_the_daemon_and_its_state_are_both_lost() {
    let machines = Machines::new();
    let Machines { here, there, sshd } = &machines;
    let [local, _remote] = machines.connect();
    let [api, web] = ["api", "web"].map(|name| there.agent(name, vec![]));
    api.hooks("UserPromptSubmit Stop");
    wait::until_eq(|| here.read("told"), "api@devbox\n");
    drop(local);
    std::fs::remove_dir_all(here.state("")).unwrap();

    // The first daemon after the loss ends before it has heard from the host.
    sshd.set_network(Network::Cut);
    let first = here.daemon();
    here.await_saved("notified.json", "devbox", 1);
    drop(first);
    // So this wait is told by nobody before the second daemon.
    there.configure("notifications.enabled = false");
    there.headsup(&["enable"]);
    web.hooks("UserPromptSubmit Stop");
    let began = std::time::Instant::now();
    wait::until("it to be due", || began.elapsed().as_millis() > 600);
    sshd.set_network(Network::Up);
    let _second = here.daemon();
    here.await_session("api@devbox", "done");
    wait::until("a later alert", || here.read("told").contains("web"));
    assert_eq!(here.read("told"), "api@devbox\nweb@devbox\n");
}

#[test]
fn a_request_is_not_told_again_when_its_text_goes_with_the_hosts_daemon() {
    let machines = Machines::new();
    let Machines { here, there, .. } = &machines;
    // Only a notice that is on show can be replaced.
    here.stand_in("osascript", "exit 0");
    let [_local, remote] = machines.connect();
    let [api, web] = ["api", "web"].map(|name| there.agent(name, vec![]));
    let (_hook, item) = api.ask(here, "Bash", json!({"command": "ls"}));
    wait::until_eq(|| here.read("told"), "api@devbox\n");
    drop(remote);
    here.await_host("devbox", false);
    let _remote = there.daemon();
    wait::until("it to be listed anew", || here.inbox().iter().any(|it| it["id"] != item["id"]));
    web.hooks("UserPromptSubmit Stop");
    wait::until("a later alert", || here.read("told").contains("web"));
    assert_eq!(here.read("told"), "api@devbox\nweb@devbox\n");
}

#[test]
fn each_wait_is_told_once_when_the_machines_wait_for_different_times() {
    for (after_here, after_there, told_here, told_there) in
        [("0", "'6s'", "api@devbox\n", ""), ("'1h'", "0", "", "api\n")]
    {
        let machines = Machines::new();
        let Machines { here, there, .. } = &machines;
        here.configure(&super::TELL.replace("after = 0", &format!("after = {after_here}")));
        there.configure(&super::TELL.replace("after = 0", &format!("after = {after_there}")));
        let [local, _remote] = machines.connect();
        let [api, last] = ["api", "last"].map(|name| there.agent(name, vec![]));
        api.hooks("UserPromptSubmit");
        here.await_session("api@devbox", "working");
        api.hooks("Stop");
        let began = std::time::Instant::now();
        wait::until("the shorter time to pass", || began.elapsed().as_secs() >= 2);
        wait::until_eq(|| here.read("told"), told_here);
        assert_eq!(there.read("told"), "");

        drop(local);
        wait::until_eq(|| there.read("told"), told_there);
        last.hooks("UserPromptSubmit Stop");
        wait::until_eq(|| there.read("told"), format!("{told_there}last\n"));
    }
}

#[test]
fn a_session_on_the_hosts_own_screen_alerts_there() {
    let machines = Machines::new();
    let Machines { here, there, .. } = &machines;
    let _daemons = machines.connect();
    let at_the_desk = there.agent("desk", vec![("DISPLAY", ":0".into())]);
    at_the_desk.hooks("UserPromptSubmit Stop");
    wait::until_eq(|| there.read("told"), "desk\n");
    let other = there.agent("other", vec![]);
    other.hooks("UserPromptSubmit Stop");
    wait::until_eq(|| here.read("told"), "other@devbox\n");
    assert_eq!(here.session_called("desk@devbox")["state"], "done");
}

#[cfg(target_os = "linux")]
#[test]
fn a_clock_that_is_hours_off_changes_no_age_and_no_alert() {
    use crate::support::sandbox::feed;

    for hours in [-5, 5] {
        let machines = Machines::new();
        let Machines { here, there, .. } = &machines;
        let clock = crate::faults::machine::Machine::new(there);
        clock.set_clock(hours * 3600);
        let mut remote = Running(clock.headsup().arg("daemon").spawn().unwrap());
        wait::until("the host's daemon", || there.answering_pid().is_some());
        let _daemon = here.daemon();
        here.headsup(&["host", "add", "devbox"]);

        let (agent, before) = (there.agent("api", vec![]), chrono::Utc::now().timestamp());
        for event in ["UserPromptSubmit", "Stop"] {
            let mut hook = clock.hook();
            feed(hook.env("CLAUDE_PID", agent.pid().to_string()), &agent.payload(event, json!({})));
        }
        wait::until_eq(|| here.read("told"), "api@devbox\n");
        let since = |session: Value| session["since"].as_i64().unwrap() - before;
        assert!((since(agent.session()) - hours * 3600).abs() < 60);
        assert!(since(here.session_called("api@devbox")).abs() < 60);
        // libfaketime leaves a file behind for a process that is killed.
        remote.signal(libc::SIGTERM);
        remote.0.wait().unwrap();
    }
}

#[test]
fn watch_reports_the_state_that_a_hosts_session_had_just_before_its_end() {
    let machines = Machines::new();
    let Machines { here, there, .. } = &machines;
    let [_daemon, hosts_daemon] = machines.connect();
    let agent = there.agent("api", vec![]);
    agent.hooks("UserPromptSubmit");
    here.await_session("api@devbox", "working");
    let watch = Watch::start(here);
    let changes = || watch.changes();
    wait::until_eq(changes, ["api@devbox: working"]);
    // So the host's daemon reads both at once.
    hosts_daemon.signal(libc::SIGSTOP);
    agent.hooks("Stop SessionEnd");
    hosts_daemon.signal(libc::SIGCONT);
    wait::until_eq(
        changes,
        ["api@devbox: working", "api@devbox: working → done", "api@devbox: done → ended"],
    );
}

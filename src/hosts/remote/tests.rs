use chrono::TimeDelta;

use super::command::goes_to;
use super::connection::Problem;
use super::logins::{LocalLogin, maker_of};
use super::*;
use crate::domain::{HostId, Time};
use crate::platform::process::ProcessId;
use crate::protocol::remote::{FromHost, Session};
use crate::settings::Host;

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(String::from).collect()
}

fn host(command: &str) -> Host {
    Host { name: HostId::named("box").unwrap(), command: words(command) }
}

fn at(millis: i64) -> Time {
    Time::UNIX_EPOCH + TimeDelta::days(1) + TimeDelta::milliseconds(millis)
}

#[test]
fn only_a_command_that_goes_to_the_host_can_show_its_sessions() {
    let by_port = "ssh -p 2222 me@10.0.0.1 headsup serve --stdio";
    let docker = "docker exec -i web /opt/headsup serve --stdio";
    for (ours, theirs, expected) in [
        ("", "ssh box", true),
        ("", "/usr/bin/ssh -At -o A=b -l me Me@BOX -v tmux attach", true),
        ("", "ssh -J box other", false),
        ("", "ssh other ssh box", false),
        ("", "ssh box -p2222", false),
        ("", "vim box", false),
        (by_port, "ssh -tp2222 10.0.0.1", true),
        (by_port, "ssh 10.0.0.1", false),
        (docker, "docker exec -it web bash", true),
        (docker, "docker exec -it db bash", false),
        ("headsup serve --stdio", "headsup top", false),
        ("my-script", "my-script", false),
    ] {
        assert_eq!(goes_to(&words(theirs), &host(ours)), expected, "{theirs} for {ours:?}");
    }
}

#[test]
fn a_command_for_a_tab_asks_for_a_terminal() {
    for (own, expected) in [
        ("ssh -T -p7 a /opt/headsup serve --stdio", Some("ssh -t -p7 a /opt/headsup top")),
        ("kubectl exec -i a -- headsup serve --stdio", Some("kubectl exec -it a -- headsup top")),
        ("my-script", None),
    ] {
        assert_eq!(terminal_command(&host(own), &["top"]), expected.map(words));
    }
}

#[test]
fn an_id_that_could_be_a_command_or_an_option_is_not_offered() {
    let sessions =
        ["a-1", "a;b", "--tab", "$(x)", ""].map(|id| serde_json::json!({"session_id": id}));
    let printed = format!("Welcome {{you}}\n{:#}", serde_json::json!({"sessions": sessions}));
    let offered = ended::parse(printed.as_bytes()).unwrap();
    assert_eq!(Vec::from_iter(offered.into_iter().map(|it| it.session_id)), ["a-1"]);
}

#[test]
fn a_login_is_known_by_its_port_or_else_by_its_time() {
    // Each command has its start and its port. 0 stands for a shared or a proxied connection.
    for (commands, login_at, port, expected) in [
        (&[(0, 71), (10, 72)][..], 200, 71, Some(0)),
        (&[(0, 71)], 9_000_000, 71, Some(0)),
        (&[(0, 71), (5000, 72), (9000, 73)], 5200, 99, Some(5000)),
        (&[(0, 71), (10, 72)], 200, 99, None),
        (&[(0, 71)], 70_000, 99, None),
        (&[(0, 71), (5000, 0)], 5020, 71, Some(5000)),
        (&[(0, 71), (5000, 0)], 200, 71, Some(0)),
        (&[(5000, 71)], 200, 71, None),
    ] {
        let command = |&(started, port): &(i64, u16)| LocalLogin {
            process: ProcessId { pid: 1, started: 1 },
            started: at(started),
            ports: Vec::from_iter((port > 0).then_some(port)),
            pane: None,
            tty: None,
        };
        let all = Vec::from_iter(commands.iter().map(command));
        let found = maker_of(&all, at(login_at), Some(port)).map(|it| it.started);
        assert_eq!(found, expected.map(at), "{commands:?} at {login_at}");
    }
}

#[test]
fn a_snapshot_counts_only_when_it_is_whole() {
    let mut mirror = Mirror::new(host("").name, at(0));
    let session = |number| FromHost::Session(Session { number, ..Session::default() }.into());
    let step = |mirror: &mut Mirror, messages: Vec<FromHost>| {
        messages.into_iter().for_each(|message| mirror.take_in(message, 0).unwrap());
        mirror.take_updates(at(0));
        [1, 2].map(|number| Some(mirror.entry(number)?.remote.as_ref()?.is_reachable))
    };
    mirror.begin(0, at(0));
    assert_eq!(step(&mut mirror, vec![session(1), FromHost::Synced]), [Some(true), None]);
    mirror.lose(at(0));
    mirror.begin(0, at(0));
    assert_eq!(step(&mut mirror, vec![session(2)]), [Some(false), None]);
    assert_eq!(step(&mut mirror, vec![FromHost::Synced]), [None, Some(true)]);
    mirror.close();
    assert_eq!(step(&mut mirror, vec![session(1)]), [None, None]);
}

#[test]
fn a_flood_is_slowed_to_a_hundred_lines_a_second() {
    let mut limit = RateLimit::of_follower();
    limit.count(2 * crate::protocol::remote::MAX_SESSIONS, 8 << 20);
    assert!(limit.delay().is_zero());
    limit.count(100_000, 0);
    assert!(limit.delay().as_secs() > 900);
}

#[test]
fn what_a_failing_command_says_stays_text() {
    let problem = Problem::of_exit(&host(""), Some(255), "banner\nno \x1b[2Jroute\n\n");
    assert_eq!(problem.to_string(), "no [2Jroute");
    let changed = "REMOTE HOST IDENTIFICATION HAS CHANGED!\nHost key verification failed.";
    let problem = Problem::of_exit(&host("ssh -p 7 a headsup serve --stdio"), Some(255), changed);
    assert!(problem.is_login_refused && problem.to_string().contains("run `ssh -p 7 a` and read"));
}

//! Usage and quotas over several machines.

use super::Machines;
use crate::support::sandbox::Sandbox;
use crate::support::spending::{minutes_ago, now, payload, reply};
use crate::support::wait;

fn output(sandbox: &Sandbox, options: &[&str]) -> u64 {
    let report = sandbox.json(&[&["usage", "daily", "--json"], options].concat());
    report["totals"]["outputTokens"].as_u64().unwrap()
}

#[test]
fn each_call_counts_once_and_stays_when_its_host_has_gone() {
    let machines = Machines::new();
    let Machines { here, there, .. } = &machines;
    let synced = [reply("synced", &minutes_ago(9000), 100)];
    for sandbox in [here, there] {
        sandbox.spend("synced", &synced);
    }
    here.spend("own", &[reply("own", &minutes_ago(5), 1)]);
    there.spend("far", &[reply("far", &minutes_ago(5), 10)]);
    let _daemons = machines.connect();
    wait::until_eq(|| output(here, &[]), 111);
    there.spend("far", &[reply("later", &minutes_ago(0), 1000)]);
    wait::until_eq(|| output(here, &[]), 1111);
    // The host has nothing new, but a ledger that is made anew must get its calls again.
    for file in ["ledger.copy", "ledger.sqlite"] {
        std::fs::remove_file(here.state(file)).unwrap();
    }
    wait::until_eq(|| output(here, &[]), 1111);

    here.headsup(&["host", "remove", "devbox"]);
    let by_host = ["local", "DevBox"].map(|host| output(here, &["--host", host]));
    assert_eq!((output(here, &[]), by_host), (1111, [101, 1110]));
    assert_eq!((output(here, &["--agent", "codex"]), output(there, &[])), (0, 1110));
    assert!(here.run(&["usage", "--host", "typo"]).failure().contains("no host is called"));
}

#[test]
fn machines_on_one_account_share_the_newest_reading_and_others_learn_nothing() {
    let machines = Machines::new();
    let Machines { here, there, .. } = &machines;
    let resets_at = now() + 3600;
    let used = |sandbox: &Sandbox| {
        sandbox.json(&["usage", "--json"])["accounts"][0]["fiveHour"]["usedPercentage"].clone()
    };
    here.log_in("me@example.com");
    there.log_in("other@example.com");
    here.statusline(&payload("a", 1, 20.0, resets_at));
    there.statusline(&payload("b", 1, 70.0, resets_at + 900));
    there.spend("far", &[reply("far", &minutes_ago(5), 10)]);
    let _daemons = machines.connect();
    wait::until_eq(|| output(here, &[]), 10);
    assert_eq!([used(here), used(there)], [20.0, 70.0]);

    there.log_in("me@example.com");
    there.statusline(&payload("c", 1, 30.0, resets_at));
    wait::until_eq(|| used(here), 30.0);
    here.statusline(&payload("a", 2, 40.0, resets_at));
    wait::until_eq(|| used(there), 40.0);
}

#[test]
fn a_pass_that_an_earlier_daemon_began_is_followed_by_a_whole_one() {
    let machines = Machines::new();
    let Machines { here, there, .. } = &machines;
    there.spend("far", &[reply("far", &minutes_ago(5), 10)]);
    let [daemon, _theirs] = machines.connect();
    wait::until_eq(|| output(here, &[]), 10);
    drop(daemon);

    // As if it had been killed before its last page.
    let position = serde_json::json!({"settled": [0, 0], "pass": [0, i64::MAX - 1]}).to_string();
    let ledger = rusqlite::Connection::open(here.state("ledger.sqlite")).unwrap();
    let update = "UPDATE cursors SET memo = ? WHERE path = CAST('host:devbox:' AS BLOB)";
    assert_eq!(ledger.execute(update, [position]), Ok(1));
    drop(ledger);
    there.spend("far", &[reply("later", &minutes_ago(0), 100)]);
    assert_eq!(output(there, &[]), 110);
    let _daemon = here.daemon();
    wait::until_eq(|| output(here, &[]), 110);
}

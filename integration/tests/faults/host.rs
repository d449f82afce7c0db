//! A second machine, which the first follows through a pipe.

use std::sync::atomic::Ordering::SeqCst;

use serde_json::Value;

use super::machine::Machine;
use super::model::Step;
use super::world::World;
use crate::support::sandbox::Sandbox;
use crate::support::wait;

pub const ENTRY: &str = "[[hosts]]\nname = 'devbox'\n";
const SESSIONS: usize = 8;

/// `here` reaches it as `devbox`. The link is no real ssh, whose server cannot run in the run's
/// user namespace.
pub fn start<'a>(here: &Sandbox, there: &'a Sandbox) -> World<'a> {
    let host = World::new(there, SESSIONS, Machine::new(there));
    // So that no session or call has the id of one on the first machine.
    host.serial.store(1 << 32, SeqCst);
    host.each_pane().for_each(|mut pane| host.act(&mut pane, Step::Relaunch));
    let variable =
        |(name, value): (&&str, &std::ffi::OsString)| format!("{name}='{}' ", value.display());
    let variables = String::from_iter(there.env.iter().map(variable));
    let headsup = there.scratch("bin/headsup");
    here.stand_in("ssh", &format!("exec env -i {variables}'{}' serve --stdio", headsup.display()));
    host
}

/// Waits until `here` lists the host's sessions as its model has them, and has all of its calls.
#[track_caller]
pub fn await_followed(here: &Sandbox, host: &World) {
    host.await_the_model();
    let listed = || {
        let status = here.status();
        let sessions = status["sessions"].as_array().unwrap().iter();
        let of_host = sessions.filter(|session| session["host"] == "devbox");
        let mut states = Vec::from_iter(of_host.map(|it| format!("{} {}", it["pid"], it["state"])));
        states.sort();
        states
    };
    let panes = host.each_pane().map(|it| format!("{} {:?}", it.agent.pid(), it.last.state()));
    let mut expected = Vec::from_iter(panes);
    expected.sort();
    wait::until_eq(listed, expected);
    // With the host's own count, a failure shows on which side the calls are stuck.
    wait::until_eq_within(
        wait::PATIENCE * 4,
        || (host.sandbox.calls_in_ledger(), output_tokens(here, "devbox")),
        (host.calls.load(SeqCst), host.output_tokens.load(SeqCst).into()),
    );
}

pub fn output_tokens(here: &Sandbox, host: &str) -> Value {
    here.json(&["usage", "daily", "--json", "--host", host])["totals"]["outputTokens"].take()
}

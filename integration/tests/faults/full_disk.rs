//! What reports and `status` do when nothing can be written.

use super::machine::{self, Machine};
use crate::support::sandbox::Sandbox;
use crate::support::spending::{minutes_ago, reply};

#[test]
fn on_a_full_disk_reports_answer_and_status_says_why_nothing_is_saved() {
    if machine::has_run_in_a_namespace() || !machine::may_mount() {
        return;
    }
    let sandbox = Sandbox::new();
    let machine = Machine::new(&sandbox);
    let spend = |id, output| sandbox.spend(id, &[reply(id, &minutes_ago(1), output)]);
    let transcript = spend("stored", 1);
    assert_eq!(sandbox.output_tokens(), 1);
    std::fs::remove_file(transcript).unwrap();
    assert!(sandbox.status()["storage_problem"].is_null());

    machine.fill_disk();
    spend("new", 2);
    assert_eq!(sandbox.output_tokens(), 3);
    let overview = sandbox.run(&["usage"]);
    assert!(overview.stderr.contains("nothing new was saved"), "{overview:?}");
    assert!(overview.success().contains("Total"));
    sandbox.budget();
    assert!(sandbox.headsup(&["status"]).contains("nothing can be written"));
    assert!(sandbox.headsup(&["usage", "backup", "rescued"]).contains("2 calls"));

    machine.free_disk();
    assert_eq!((sandbox.output_tokens(), sandbox.run(&["usage"]).stderr), (3, String::new()));
}

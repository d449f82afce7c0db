//! Version 1 of the session formats, which every later version has to open.

use serde_json::{Value, json};

use crate::support::sandbox::Sandbox;

const SESSIONS: &str = r#"{"version":1,"journal":{"file":1,"offset":9},"sessions":[{"pid":PID,"started":STARTED,
"agent":"claude","role":"attended","pane":{"tmux":{"server":{"socket":"/s","pid":7},"id":"%3"}},"tty":null,
"session_id":"s","cwd":"/src/api","project_dir":null,"home":null,"thread":null,"search":null,"note":null,
"history":["/h.jsonl",4],"state":"needs_input","since":"2026-01-01T00:00:00Z","attention":"raised","published":null,
"turn":"running","has_output":true,"failure":null,"dialog":{"request":"permission","tool":"Bash","subagent":null},
"tools_in_flight":["t"],"background_agents":[],"background_shells":0,"turn_queued":false,"ended_by_user":false}],
"labels":[{"pane":{"tmux":{"server":{"socket":"/s","pid":7},"id":"%3"}},"text":"mine","last_used":"2026-01-01T00:00:00Z"}]}"#;

const JOURNAL: &str = r#"
{"v":1,"at":1767225601000000,"entry":{"label":{"pane":{"iterm2":"A"},"text":"moved"}}}
{"v":1,"at":1767225602000000,"entry":{"hook":{"agent":"claude","pid":PID,"started":STARTED,"pane":{"iterm2":"A"},"report":{"kind":"failed","error":"rate limit"}}}}
{"v":1,"at":1767225603000000,"entry":{"hook":{"agent":"claude","pid":PID,"started":STARTED,"pane":null,"report":{"kind":"from_the_future"}}}}
{"v":3,"at":1767225604000000,"entry":{"hook":{"agent":"claude","pid":PID,"started":STARTED,"pane":null,"report":{"kind":"closed"}}}}
"#;

#[test]
fn a_checkpoint_and_a_journal_of_version_1_open_whole() {
    let sandbox = Sandbox::new();
    sandbox.no_start_on_demand();
    let agent = sandbox.agent("api", vec![]);
    agent.hooks("Stop");
    let record: Value =
        serde_json::from_str(&sandbox.read(sandbox.state("journal/current"))).unwrap();
    let live = |text: &str| {
        text.replace("PID", &agent.pid().to_string())
            .replace("STARTED", &record["entry"]["hook"]["started"].to_string())
    };
    let facts = || {
        json!(["state", "detail", "since", "label", "pane"].map(|key| agent.session()[key].clone()))
    };

    sandbox.write(sandbox.state("journal/current"), "");
    sandbox.write(sandbox.state("sessions.json"), live(SESSIONS));
    assert_eq!(facts(), json!(["needs_input", "permission: Bash", 1767225600, "mine", "%3"]));
    sandbox.write(sandbox.state("journal/current"), live(JOURNAL));
    assert_eq!(facts(), json!(["error", "rate limit", 1767225602, "moved", "A"]));
}

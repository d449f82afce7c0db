//! Agents that the user describes.

use serde_json::json;

use crate::support::histories::{named, typed};
use crate::support::sandbox::Sandbox;
use crate::support::spending::{minutes_ago, now};

const AGENTS: &str = ".headroom/agents.json";
const AIDER: &str = r#"{"agents": [
  {"name": "aider", "label": "Aider", "kind": "jsonl", "root": "~/.aider", "glob": "**/*.history",
   "where": {"senderRole": "user"}, "day_field": "sentAt", "day_format": "ms"}
]}"#;

/// Two prompts today and three yesterday, among lines that are none.
fn with_aider() -> Sandbox {
    let sandbox = Sandbox::at_noon();
    let line = |role, days: i64| {
        format!("{}\r\n\r\n", json!({"senderRole": role, "sentAt": (now() - days * 86_400) * 1000}))
    };
    let text = [
        "\u{feff}".into(),
        line("user", 0).repeat(2),
        line("bot", 0),
        "{torn\n".into(),
        line("user", 1).repeat(3),
    ]
    .concat();
    sandbox.write(".aider/a/b.history", &text);
    sandbox.write(".aider/a/b.other", &text);
    sandbox
}

#[test]
fn an_agent_is_declared_in_headrooms_file_as_people_save_it_or_in_the_settings() {
    let sandbox = with_aider();
    let figures = || {
        json!([
            sandbox.budget()["cap"],
            sandbox.share("aider")["prompts_today"],
            sandbox.budget()["problems"]
        ])
    };
    for text in [
        AIDER.to_owned(),
        format!("\u{feff}{}\r\n\r\n", AIDER.replace('\n', "\r\n")),
        AIDER
            .replace("\"agents\"", "\"Agents\"")
            .replace("jsonl", " JSONL ")
            .replace("\"aider\"", "\"Aider \"")
            .replace("day_field", "Day-Field"),
        AIDER.replace("\"Aider\"", "null").replace("\"kind\"", "\"hooks\": false, \"kind\""),
    ] {
        sandbox.write(AGENTS, &text);
        assert_eq!(figures(), json!([6.0, 2, []]), "{text}");
    }
    sandbox.write(AGENTS, "");
    assert_eq!(figures(), json!([2.0, null, []]));
    sandbox.configure("[[agents]]\nname = 'aider'\nroot = '~/.aider'\nglob = 'a/*.history'\nday_field = 'sentAt'\nwhere = { senderRole = 'user' }");
    assert_eq!(figures(), json!([6.0, 2, []]));
}

#[test]
fn a_query_gives_a_time_and_perhaps_a_count_and_may_replace_a_known_agent() {
    let mut sandbox = Sandbox::at_noon();
    sandbox.env.insert("HEADROOM_AGENTS_CONFIG", "~/mine.json".into());
    sandbox.spend("s", &[typed("a", 1, "hi")]);
    let db = sandbox.database("my data/a?.db");
    db.execute("CREATE TABLE said AS SELECT ?1 AS iso, ?2 AS seconds", (minutes_ago(1), now()))
        .unwrap();
    for (sql, format, prompts) in [
        ("SELECT iso, 'text' FROM said", "iso", 1),
        ("SELECT seconds, 4 FROM said", "epoch", 4),
        ("SELECT seconds FROM said WHERE 0", "seconds", 0),
    ] {
        let agent = json!({"name": "claude", "kind": "sqlite", "root": "~/my data", "database": "a?.db", "sql": sql, "day_format": format});
        sandbox.write("mine.json", json!({"agents": [agent]}).to_string());
        assert_eq!(sandbox.budget()["spent"], 2.0 * prompts as f64, "{sql}");
    }
}

#[test]
fn a_time_with_no_zone_is_the_systems_wherever_the_day_turns() {
    let mut sandbox = Sandbox::new();
    sandbox.env.insert("TZ", "Etc/GMT+12".into());
    let time = (chrono::Utc::now() - chrono::TimeDelta::hours(12)).format("%FT%T");
    sandbox.write("h.jsonl", format!("{}\n", json!({"timestamp": time.to_string()})));
    sandbox.configure("[[agents]]\nname = 'x'\nglob = 'h.jsonl'\nday_format = 'iso'");
    // Noon there is at most an hour away, and so is no midnight.
    let zone = Sandbox::at_noon().env["TZ"].clone().into_string().unwrap();
    let budget = sandbox.json(&["budget", "--json", "--timezone", &zone]);
    assert_eq!(named(&budget, "x")["prompts_today"], 1);
}

#[test]
fn a_bad_declaration_costs_that_agent_alone_and_its_cause_is_named() {
    let sandbox = with_aider();
    sandbox.spend("s", &[typed("a", 1, "hi")]);
    sandbox.database("a.db").execute_batch("CREATE TABLE said (at)").unwrap();
    sandbox.write("Pretty.JSON", "{\n  \"timestamp\": 1\n}\n");
    let beside_aider = |entry: &str| AIDER.replacen('[', &format!("[{entry},"), 1);
    let query = |sql| {
        beside_aider(
            &json!({"name": "x", "kind": "sqlite", "database": "a.db", "sql": sql}).to_string(),
        )
    };
    for (text, cause, aider) in [
        ("{\"agents\": [\n,".into(), "agents.json: expected value at line 2", json!(null)),
        ("{\"agent\": []}".into(), "a list of \"agents\"", json!(null)),
        (" ".repeat(2 << 20), "limit of 1 MiB", json!(null)),
        (beside_aider(r#"{"root": "~/x"}"#), "has no name", json!(2)),
        (beside_aider(r#"{"name": "x", "kind": "csv"}"#), "use one of jsonl, sqlite", json!(2)),
        (AIDER.replace("label", "lable"), "agent aider: lable: no such key", json!(2)),
        (beside_aider(r#"{"name": "x", "glob": "["}"#), "unclosed character class", json!(2)),
        (
            beside_aider(
                r#"{"name": "x", "glob": ".aider/*/*", "day_field": "sentAt", "day_format": "epoch"}"#,
            ),
            "day_format \"epoch\"",
            json!(2),
        ),
        (beside_aider(r#"{"name": "x", "glob": "~/*.log"}"#), "a glob starts from root", json!(2)),
        (beside_aider(r#"{"name": "x", "glob": "*.json"}"#), "one JSON object on each", json!(2)),
        (query("SELECT at FROM nowhere"), "no such table: nowhere", json!(2)),
        (query("DELETE FROM said"), "must only select", json!(2)),
        (
            query(
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n",
            ),
            "limit of 3 s",
            json!(2),
        ),
    ] {
        sandbox.write(AGENTS, text);
        let ran = sandbox.run(&["budget", "--json"]);
        assert!(ran.stderr.contains(cause), "{cause}: {}", ran.stderr);
        let budget = serde_json::from_str(&ran.success()).unwrap();
        assert_eq!(
            ["claude", "aider"].map(|agent| named(&budget, agent)["prompts_today"].clone()),
            [json!(1), aider],
            "{cause}"
        );
    }
}

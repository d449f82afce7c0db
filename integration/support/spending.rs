//! Single calls and quota readings, for tests that work their numbers out by hand.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use rusqlite::{Connection, OpenFlags};
use serde_json::{Value, json};

use super::corpus::timestamp;
use super::sandbox::{Sandbox, feed};

pub const STATUSLINE: &str = env!("CARGO_BIN_EXE_headsup-statusline");

pub fn now() -> i64 {
    chrono::Utc::now().timestamp()
}

pub fn minutes_ago(minutes: i64) -> String {
    timestamp((now() - 60 * minutes) * 1000)
}

/// A reply of Opus 5, whose output costs $25 a million tokens.
pub fn reply(id: &str, at: &str, output: u64) -> Value {
    json!({
        "type": "assistant", "timestamp": at, "requestId": format!("req_{id}"), "cwd": "/home/dev/api",
        "message": {
            "id": id, "model": "claude-opus-5", "stop_reason": "end_turn",
            "usage": {"output_tokens": output},
        },
    })
}

/// A status line's stdin after a session's `replies`th reply, with a five-hour reading.
pub fn payload(session: &str, replies: u64, percent: f64, resets_at: i64) -> Value {
    json!({
        "session_id": session, "model": {"display_name": "Opus 5"},
        "cost": {"total_api_duration_ms": 1000 * replies},
        "rate_limits": {"five_hour": {"used_percentage": percent, "resets_at": resets_at}},
    })
}

impl Sandbox {
    /// Appends to a session's transcript in the project `/home/dev/api`.
    pub fn spend(&self, session: &str, lines: &[Value]) -> PathBuf {
        let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
        self.append(&format!(".claude/projects/-home-dev-api/{session}.jsonl"), &text)
    }

    pub fn append(&self, path: &str, text: &str) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = OpenOptions::new().append(true).create(true).open(&path).unwrap();
        file.write_all(text.as_bytes()).unwrap();
        path
    }

    /// Codex at 12% of five hours and 85% of 30 days, and at 96% of five hours on the model Spark.
    pub fn codex_limits(&self) {
        let window = |percent, minutes| json!({"used_percent": percent, "window_minutes": minutes, "resets_at": now() + 999});
        let limits = [
            json!({"limit_id": "codex", "primary": window(12, 300), "secondary": window(85, 43_200)}),
            json!({"limit_id": "codex_x", "limit_name": "Spark", "primary": window(96, 300)}),
        ];
        let lines = limits.map(|limits| {
            let payload = json!({"type": "token_count", "rate_limits": limits});
            format!(
                "{}\n",
                json!({"timestamp": minutes_ago(1), "type": "event_msg", "payload": payload})
            )
        });
        self.write(".codex/sessions/a.jsonl", lines.concat());
    }

    pub fn log_in(&self, email: &str) {
        self.write(".claude.json", json!({"oauthAccount": {"emailAddress": email}}).to_string());
    }

    #[track_caller]
    pub fn statusline(&self, payload: &Value) -> String {
        feed(self.command(STATUSLINE).env("NO_COLOR", "1"), payload.to_string().as_bytes())
            .success()
    }

    /// Gives the only account's five-hour window a past: percentages, by minutes ago.
    pub fn backdate_readings(&self, trail: &[(i64, f64)]) {
        let path = self.state("quota-readings.json");
        let mut stored: Value = serde_json::from_str(&self.read(&path)).unwrap();
        let account = stored["accounts"].as_object_mut().unwrap().values_mut().next().unwrap();
        let points = trail.iter().map(|(ago, percent)| json!([(now() - 60 * ago) * 1000, percent]));
        account["five_hour"]["trail"] = points.collect();
        self.write(path, stored.to_string());
    }

    /// Looks without a scan, so that what the daemon has done can be told.
    pub fn calls_in_ledger(&self) -> u64 {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY;
        let count =
            Connection::open_with_flags(self.state("ledger.sqlite"), flags).and_then(|db| {
                db.query_one("SELECT count(*) FROM calls", [], |row| row.get::<_, u32>(0))
            });
        count.unwrap_or(0).into()
    }

    #[track_caller]
    pub fn output_tokens(&self) -> u64 {
        self.json(&["usage", "daily", "--json"])["totals"]["outputTokens"].as_u64().unwrap()
    }
}

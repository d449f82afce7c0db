//! What Claude Code gives a status line on stdin. Any part may be missing or of another type.

use serde_json::Value;

use crate::platform::files::without_bom;
use crate::usage::quota::Window;
use crate::usage::quota::readings::{Figure, Observation};

pub struct Payload(Value);

impl Payload {
    /// What is not JSON reads as an empty payload.
    pub fn parse(bytes: &[u8]) -> Self {
        Self(serde_json::from_str(without_bom(&String::from_utf8_lossy(bytes))).unwrap_or_default())
    }

    pub fn model(&self) -> Option<&str> {
        let model = &self.0["model"];
        [&model["display_name"], &model["id"]].into_iter().find_map(Value::as_str)
    }

    pub fn context_percent(&self) -> Option<f64> {
        percentage(&self.0["context_window"])
    }

    pub fn observation(&self) -> Observation {
        let figure = |window: Window| {
            /// The year 9999. A time in milliseconds lies beyond it.
            const LATEST: f64 = 253e9;
            let limit = &self.0["rate_limits"][window.id()];
            let seconds = limit["resets_at"].as_f64().filter(|at| (0.0..LATEST).contains(at))?;
            Some((window, Figure { percent: percentage(limit)?, resets_at: seconds as i64 * 1000 }))
        };
        Observation {
            session: self.0["session_id"].as_str().unwrap_or_default().to_owned(),
            replies: self.0["cost"]["total_api_duration_ms"].as_f64().unwrap_or(0.0) as u64,
            figures: Window::ALL.into_iter().filter_map(figure).collect(),
        }
    }
}

/// A quota can pass 100, though not by much.
fn percentage(object: &Value) -> Option<f64> {
    object["used_percentage"].as_f64().filter(|percent| (0.0..1000.0).contains(percent))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_bad_window_is_dropped_and_the_other_stays(
            bad in r#"null|true|"[a-z0-9]{0,3}"|\[\]|\{\}|-[1-9]|1e(13|99)"#,
            field in 0..3usize,
        ) {
            let five_hour = [
                format!(r#"{{"used_percentage": {bad}, "resets_at": 9}}"#),
                format!(r#"{{"used_percentage": 1, "resets_at": {bad}}}"#),
                bad,
            ];
            let json = format!(
                r#"{{"rate_limits": {{"five_hour": {},
                    "seven_day": {{"used_percentage": 101.5, "resets_at": 9}}}}}}"#,
                five_hour[field]
            );
            let week = (Window::SevenDay, Figure { percent: 101.5, resets_at: 9000 });
            prop_assert_eq!(Payload::parse(json.as_bytes()).observation().figures, [week]);
        }
    }
}

//! What Claude Code gives a status line on stdin. Any part may be missing or of another type.

use std::path::PathBuf;

use serde_json::Value;

use crate::agents::loose;
use crate::agents::vitals::Report;
use crate::platform::files::decode_text;
use crate::usage::call::Millis;
use crate::usage::quota::Window;
use crate::usage::quota::readings::{Figure, Observation};

const TOKEN_KINDS: [&str; 4] =
    ["input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];

pub struct Payload(Value);

impl Payload {
    /// What is not JSON reads as an empty payload.
    pub fn parse(bytes: &[u8]) -> Self {
        Self(loose::value(&decode_text(bytes)))
    }

    pub fn report(&self) -> Report {
        let text = |value: &Value| value.as_str().filter(|it| !it.is_empty()).map(str::to_owned);
        let path = |value| text(value).map(PathBuf::from).filter(|path| path.is_absolute());
        let json = &self.0;
        let cost = &self.0["cost"];
        let context = &self.0["context_window"];
        let tokens = context["current_usage"].is_object().then(|| {
            let count = |kind| amount(&context["current_usage"][kind]).unwrap_or(0.0);
            TOKEN_KINDS.into_iter().map(count).sum::<f64>()
        });
        let size = amount(&context["context_window_size"]).filter(|&size| size > 0.0);
        let share = tokens.zip(size).map(|(tokens, size)| (100.0 * tokens / size).min(100.0));
        Report {
            session_id: text(&json["session_id"]),
            transcript: path(&json["transcript_path"]),
            dir: path(&json["workspace"]["current_dir"]).or_else(|| path(&json["cwd"])),
            project_dir: path(&json["workspace"]["project_dir"]),
            model: text(&json["model"]["display_name"]),
            model_id: text(&json["model"]["id"]),
            effort: text(&json["effort"]["level"]),
            // The client's own figure is against the size at which it compacts.
            context_percent: percentage(context).or(share),
            context_tokens: tokens.map(|tokens| tokens as i64).filter(|&tokens| tokens > 0),
            dollars: amount(&cost["total_cost_usd"]),
            duration: amount(&cost["total_duration_ms"]).map(|length| length as i64),
            lines_added: amount(&cost["total_lines_added"]).unwrap_or(0.0) as u64,
            lines_removed: amount(&cost["total_lines_removed"]).unwrap_or(0.0) as u64,
            cache_expires_at: instant(&json["prompt_cache"]["expires_at"]),
        }
    }

    pub fn observation(&self) -> Observation {
        let figure = |window: Window| {
            let limit = &self.0["rate_limits"][window.id()];
            let resets_at = instant(&limit["resets_at"])?;
            Some((window, Figure { percent: percentage(limit)?, resets_at }))
        };
        Observation {
            session: self.0["session_id"].as_str().unwrap_or_default().to_owned(),
            replies: self.0["cost"]["total_api_duration_ms"].as_f64().unwrap_or(0.0) as u64,
            figures: Window::USUAL.into_iter().filter_map(figure).collect(),
            pays_by_token: super::billing::provider().is_some(),
        }
    }
}

/// The bound keeps every sum in range.
fn amount(value: &Value) -> Option<f64> {
    value.as_f64().filter(|amount| (0.0..1e12).contains(amount))
}

fn instant(seconds: &Value) -> Option<Millis> {
    /// The year 9999. A time in milliseconds lies beyond it.
    const LATEST: f64 = 253e9;
    seconds.as_f64().filter(|at| (0.0..LATEST).contains(at)).map(|at| at as i64 * 1000)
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
            let week = (Window::SEVEN_DAY, Figure { percent: 101.5, resets_at: 9000 });
            prop_assert_eq!(Payload::parse(json.as_bytes()).observation().figures, [week]);
        }
    }
}

//! The `rate_limits` of a `token_count` line: what the server said of the plan's limits.

use serde::Deserialize;

use crate::agents::loose::{Count, Loose};
use crate::usage::call::Millis;
use crate::usage::quota::Window;
use crate::usage::quota::readings::Figure;

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct WireLimits<'a> {
    limit_id: Loose<'a>,
    limit_name: Loose<'a>,
    primary: Option<WireWindow<'a>>,
    secondary: Option<WireWindow<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireWindow<'a> {
    used_percent: Loose<'a>,
    window_minutes: Count,
    resets_at: Count,
}

impl WireLimits<'_> {
    /// The figure of each window, dated `at`.
    pub fn figures(&self, at: Millis) -> Vec<(Millis, Window, Figure)> {
        // Other ids are limits on a single model.
        let id = self.limit_id.text().filter(|id| !id.eq_ignore_ascii_case("codex"));
        let model = id.map(|id| self.limit_name.text().unwrap_or(id));
        let windows = [&self.primary, &self.secondary].into_iter().flatten();
        windows.filter_map(|window| figure(at, window, model)).collect()
    }
}

fn figure(at: Millis, wire: &WireWindow, model: Option<&str>) -> Option<(Millis, Window, Figure)> {
    let window = Window::lasting(wire.window_minutes.0)?;
    let window = model.map_or(window, |model| window.on_model(model));
    let percent = wire.used_percent.number().filter(|percent| (0.0..=1000.0).contains(percent))?;
    Some((at, window, Figure { percent, resets_at: wire.resets_at.0 * 1000 }))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn names(mut limits: serde_json::Value) -> Vec<String> {
        let window =
            |minutes| json!({"used_percent": 7, "window_minutes": minutes, "resets_at": 9});
        limits["primary"] = window(10_079);
        limits["secondary"] = window(43_200);
        let text = limits.to_string();
        let figures = serde_json::from_str::<WireLimits>(&text).unwrap().figures(0);
        figures.iter().map(|it| it.1.name()).collect()
    }

    #[test]
    fn a_limit_is_named_by_its_length_and_not_by_its_slot() {
        assert_eq!(names(json!({})), ["7-day", "30-day"]);
        assert_eq!(names(json!({"limit_id": "codex", "limit_name": "Codex"})), ["7-day", "30-day"]);
    }

    #[test]
    fn a_limit_on_one_model_has_its_name_or_else_its_id() {
        assert_eq!(names(json!({"limit_id": "codex_x", "limit_name": "Spark"}))[0], "Spark 7-day");
        assert_eq!(names(json!({"limit_id": "codex_x", "limit_name": null}))[0], "codex_x 7-day");
    }
}

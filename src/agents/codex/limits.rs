//! The `rate_limits` of a `token_count` line: what the server said of the plan's limits.

use serde::Deserialize;

use crate::agents::loose::{Count, Loose};
use crate::usage::calendar::MINUTE;
use crate::usage::call::Millis;
use crate::usage::quota::Window;
use crate::usage::quota::readings::Figure;

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct WireLimits<'a> {
    limit_id: Loose<'a>,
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
        if self.limit_id.text().is_some_and(|id| id != "codex") {
            return Vec::new();
        }
        let windows = [&self.primary, &self.secondary].into_iter().flatten();
        windows.filter_map(|window| figure(at, window)).collect()
    }
}

fn figure(at: Millis, wire: &WireWindow) -> Option<(Millis, Window, Figure)> {
    let window = Window::lasting(wire.window_minutes.0 * MINUTE)?;
    let percent = wire.used_percent.number().filter(|percent| (0.0..=1000.0).contains(percent))?;
    Some((at, window, Figure { percent, resets_at: wire.resets_at.0 * 1000 }))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_limit_is_named_by_its_length_and_not_by_its_slot() {
        let window =
            |minutes| json!({"used_percent": 7, "window_minutes": minutes, "resets_at": 9});
        let text = json!({"primary": window(10_079), "secondary": window(43_200)}).to_string();
        let figures = serde_json::from_str::<WireLimits>(&text).unwrap().figures(0);
        assert_eq!(figures.iter().map(|it| it.1).collect::<Vec<_>>(), [Window::SevenDay]);
    }
}

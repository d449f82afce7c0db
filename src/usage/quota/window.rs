//! One of a plan's limits: a length of time, on all models or on one.

use arrayvec::ArrayString;
use serde::{Deserialize, Serialize};

use crate::domain::text;
use crate::usage::calendar::MINUTE;
use crate::usage::call::Millis;

const UNITS: [(u32, &str); 3] = [(24 * 60, "day"), (60, "hour"), (1, "minute")];
/// Ten years. A longer window is a fault in the input.
const MAX_MINUTES: u32 = 3660 * 24 * 60;
const MAX_MODEL_BYTES: usize = 63;

/// Those on all models sort first, and shorter ones before longer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Window {
    model: Option<ArrayString<MAX_MODEL_BYTES>>,
    minutes: u32,
}

impl Window {
    pub const FIVE_HOUR: Self = Self { model: None, minutes: 5 * 60 };
    pub const SEVEN_DAY: Self = Self { model: None, minutes: 7 * 24 * 60 };
    /// The two that every report has a place for, and that a status line is told of.
    pub const USUAL: [Self; 2] = [Self::FIVE_HOUR, Self::SEVEN_DAY];

    /// The window of about this length. Servers report a week as 10,079 minutes too.
    pub fn lasting(minutes: i64) -> Option<Self> {
        let minutes = u32::try_from(minutes).ok().filter(|it| (1..=MAX_MINUTES).contains(it))?;
        let whole_hours = (minutes + 30) / 60 * 60;
        let is_near = minutes.abs_diff(whole_hours) <= (whole_hours / 50).min(6);
        Some(Self { model: None, minutes: if is_near { whole_hours } else { minutes } })
    }

    /// The same length, as a limit on one model.
    pub fn on_model(self, name: &str) -> Self {
        let name = text::plain(name);
        let name = &name[..name.floor_char_boundary(MAX_MODEL_BYTES)];
        Self { model: ArrayString::from(name).ok(), ..self }
    }

    pub fn model(&self) -> Option<&str> {
        self.model.as_deref()
    }

    pub fn minutes(self) -> u32 {
        self.minutes
    }

    pub fn length(self) -> Millis {
        Millis::from(self.minutes) * MINUTE
    }

    /// Its place in [`Self::USUAL`].
    pub fn usual_index(self) -> Option<usize> {
        Self::USUAL.iter().position(|&usual| usual == self)
    }

    /// Its length in the largest unit that divides it, such as `(30, "day")`.
    pub fn span(self) -> (u32, &'static str) {
        let whole = UNITS.into_iter().find(|&(size, _)| self.minutes.is_multiple_of(size));
        whole.map_or((self.minutes, "minute"), |(size, unit)| (self.minutes / size, unit))
    }

    /// As in JSON: `five_hour`, `seven_day` or `30_day`, then `:` and the model if it has one.
    pub fn id(self) -> String {
        let length = match self.span() {
            (5, "hour") => "five_hour".into(),
            (7, "day") => "seven_day".into(),
            (count, unit) => format!("{count}_{unit}"),
        };
        self.model.map_or(length.clone(), |model| format!("{length}:{model}"))
    }

    /// `5-hour`, or `GPT-5.3-Codex-Spark 30-day`.
    pub fn name(self) -> String {
        let (count, unit) = self.span();
        let model = self.model.map(|model| format!("{model} ")).unwrap_or_default();
        format!("{model}{count}-{unit}")
    }

    fn from_id(id: &str) -> Option<Self> {
        let (length, model) = id.split_once(':').map_or((id, None), |it| (it.0, Some(it.1)));
        let (count, unit) = length.split_once('_')?;
        let count: u32 = match count {
            "five" => 5,
            "seven" => 7,
            digits => digits.parse().ok()?,
        };
        let (size, _) = UNITS.into_iter().find(|&(_, name)| name == unit)?;
        let window = Self::lasting(count.checked_mul(size)?.into())?;
        Some(model.map_or(window, |model| window.on_model(model)))
    }
}

impl From<Window> for String {
    fn from(window: Window) -> Self {
        window.id()
    }
}

impl TryFrom<String> for Window {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        Self::from_id(&id).ok_or_else(|| format!("{id:?} is not a quota window"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_window_is_named_by_its_length() {
        for (minutes, id, name) in [
            (299, "five_hour", "5-hour"),
            (10_079, "seven_day", "7-day"),
            (43_200, "30_day", "30-day"),
            (59, "1_hour", "1-hour"),
            (90, "90_minute", "90-minute"),
        ] {
            let window = Window::lasting(minutes).unwrap();
            assert_eq!((window.id(), window.name()), (id.into(), name.into()));
        }
        assert_eq!([0, -5, i64::MAX].map(Window::lasting), [None; 3]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_id_reads_back_as_its_window(
            minutes in 1..50_000i64,
            model in prop::option::of("[a-z:_长\u{1b}]{1,80}"),
        ) {
            let window = Window::lasting(minutes).unwrap();
            let window = model.map_or(window, |model| window.on_model(&model));
            prop_assert_eq!(Window::from_id(&window.id()), Some(window));
        }
    }
}

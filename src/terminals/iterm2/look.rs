//! A session's look, as the profile properties that give it and those that take it away.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::settings::Color;
use crate::terminals::escapes::literal;

pub type Properties = BTreeMap<String, Value>;

const COLOR: &str = "Tab Color";
const USE_COLOR: &str = "Use Tab Color";
const BADGE: &str = "Badge Text";
const NAME: &str = "Name";
const ALLOW_TITLE: &str = "Allow Title Setting";
/// A suffixed key beats the plain one wherever it exists, so all are written.
const APPEARANCES: [&str; 3] = ["", " (Light)", " (Dark)"];
const COMPONENTS: [&str; 3] = ["Red Component", "Green Component", "Blue Component"];

pub const KEYS: &[&str] = &[
    COLOR,
    "Tab Color (Light)",
    "Tab Color (Dark)",
    USE_COLOR,
    "Use Tab Color (Light)",
    "Use Tab Color (Dark)",
    BADGE,
    NAME,
    ALLOW_TITLE,
];

#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    pub color: Color,
    pub badge: Option<String>,
    pub title: Option<String>,
}

impl Look {
    pub fn properties(&self) -> Properties {
        let mut color = json!({"Alpha Component": 1, "Color Space": "sRGB"});
        for (name, byte) in COMPONENTS.into_iter().zip(self.color.0) {
            color[name] = json!(f64::from(byte) / 255.0);
        }
        let mut properties = Properties::new();
        for appearance in APPEARANCES {
            properties.insert(format!("{COLOR}{appearance}"), color.clone());
            properties.insert(format!("{USE_COLOR}{appearance}"), json!(true));
        }
        if let Some(badge) = &self.badge {
            properties.insert(BADGE.into(), json!(literal(badge)));
        }
        if let Some(title) = &self.title {
            // Otherwise the agent's next title would replace ours.
            properties.insert(ALLOW_TITLE.into(), json!(false));
            properties.insert(NAME.into(), json!(literal(title)));
        }
        properties
    }
}

/// What to write to get back the look that was `found`. iTerm2 cannot unset a key, so one that
/// was missing gets the value that has the same effect.
///
/// What was found may be ours: a split inherits its tab's colour, and an escape sequence may have
/// come first. A colour in `palette`, or a text equal to `ours`, counts as not set.
pub fn undoing(found: &Properties, ours: &Look, palette: &[Color]) -> Properties {
    let ours = ours.properties();
    let theirs = |key: &str| found.get(key).filter(|&value| ours.get(key) != Some(value)).cloned();
    let mut undo = Properties::new();
    for appearance in APPEARANCES {
        let effective = |key| found.get(&format!("{key}{appearance}")).or(found.get(key));
        let color = effective(COLOR);
        let is_ours = color.and_then(parse_color).is_some_and(|color| palette.contains(&color));
        let is_used = effective(USE_COLOR).is_some_and(is_true) && !is_ours;
        undo.extend(color.map(|color| (format!("{COLOR}{appearance}"), color.clone())));
        undo.insert(format!("{USE_COLOR}{appearance}"), json!(is_used));
    }
    let title_is_ours = ours.contains_key(NAME) && found.get(NAME) == ours.get(NAME);
    undo.insert(BADGE.into(), theirs(BADGE).unwrap_or(json!("")));
    undo.insert(NAME.into(), theirs(NAME).unwrap_or(json!("")));
    undo.insert(
        ALLOW_TITLE.into(),
        json!(title_is_ours || found.get(ALLOW_TITLE).is_none_or(is_true)),
    );
    undo
}

/// The colour that a tab with these properties shows, if it shows the same in light and dark.
pub fn shown_color(properties: &Properties) -> Option<Color> {
    let [plain, light, dark] = APPEARANCES.map(|appearance| {
        let effective = |key| properties.get(&format!("{key}{appearance}")).or(properties.get(key));
        effective(COLOR).and_then(parse_color).filter(|_| effective(USE_COLOR).is_some_and(is_true))
    });
    plain.filter(|_| plain == light && plain == dark)
}

/// Whether `found` still shows what was `written`, allowing for iTerm2's own number formats.
pub fn is_intact(found: &Properties, written: &Properties) -> bool {
    let same_text = |key| written.get(key).is_none_or(|text| found.get(key) == Some(text));
    shown_color(found) == shown_color(written) && same_text(BADGE) && same_text(NAME)
}

fn parse_color(value: &Value) -> Option<Color> {
    let [red, green, blue] =
        COMPONENTS.map(|name| Some((value.get(name)?.as_f64()? * 255.0).round() as u8));
    Some(Color([red?, green?, blue?]))
}

/// Profiles hold booleans as numbers too.
fn is_true(value: &Value) -> bool {
    value.as_bool().or(value.as_f64().map(|number| number != 0.0)).unwrap_or(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    const GREEN: Color = Color([0, 200, 0]);
    const BLUE: Color = Color([0x3a, 0x82, 0xf5]);

    fn look(color: Color, text: &str) -> Look {
        Look { color, badge: Some(text.into()), title: Some(text.into()) }
    }

    #[test]
    fn the_users_own_look_comes_back_in_both_appearances() {
        let mut found = look(GREEN, "mine").properties();
        found.retain(|key, _| !key.ends_with(')'));
        found.insert(USE_COLOR.into(), json!(1));
        assert_eq!(undoing(&found, &look(BLUE, "api"), &[BLUE]), look(GREEN, "mine").properties());
    }

    #[test]
    fn our_own_paint_is_not_taken_for_the_earlier_look() {
        let undo = undoing(&look(BLUE, "api").properties(), &look(GREEN, "api"), &[BLUE, GREEN]);
        assert_eq!(
            (shown_color(&undo), &undo[BADGE], &undo[ALLOW_TITLE]),
            (None, &json!(""), &json!(true))
        );
    }
}

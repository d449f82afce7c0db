//! A session's look, as the profile properties that give it and those that take it away.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::color;
use crate::settings::Color;
use crate::terminals::escapes::{self, literal};

pub type Properties = BTreeMap<String, Value>;

const COLOR: &str = "Tab Color";
const USE_COLOR: &str = "Use Tab Color";
const BADGE: &str = "Badge Text";
const NAME: &str = "Name";
const ALLOW_TITLE: &str = "Allow Title Setting";
const TITLE_PARTS: &str = "Title Components";
/// A suffixed key beats the plain one wherever it exists, so all are written.
const APPEARANCES: [&str; 3] = ["", " (Light)", " (Dark)"];

/// Bits of `TITLE_PARTS`. By default a title is the job alone.
const NAME_PART: u64 = 1;
const CUSTOM_TITLE: u64 = 1 << 4;
const PROFILE_AND_NAME_PART: u64 = 1 << 6;
/// iTerm2 sets this when a program gives a title, and clears it at the next prompt.
const TEMPORARY_NAME_PART: u64 = 1 << 11;

pub const TEXTS: [&str; 2] = [BADGE, NAME];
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
    TITLE_PARTS,
];

#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    pub color: Color,
    pub badge: Option<String>,
    pub title: Option<String>,
}

impl Look {
    /// For a session whose own look is `earlier`.
    pub fn properties(&self, earlier: &Properties) -> Properties {
        let mut properties = Properties::new();
        for appearance in APPEARANCES {
            properties.insert(format!("{COLOR}{appearance}"), color::encode(self.color));
            properties.insert(format!("{USE_COLOR}{appearance}"), json!(true));
        }
        if let Some(badge) = &self.badge {
            properties.insert(BADGE.into(), json!(literal(badge)));
        }
        if let Some(title) = &self.title {
            // Otherwise the agent's next title would replace ours.
            properties.insert(ALLOW_TITLE.into(), json!(false));
            properties.insert(NAME.into(), json!(literal(title)));
            if let Some(parts) = title_parts(earlier).filter(|parts| parts & CUSTOM_TITLE == 0) {
                properties.insert(TITLE_PARTS.into(), json!(parts | NAME_PART));
            }
        }
        properties
    }
}

/// What to write to get back the look that was `found`. iTerm2 cannot unset a key, so one that
/// was missing gets the value that has the same effect.
///
/// What was found may be ours, since an escape sequence may have come first. A colour in `palette`,
/// or a text equal to `ours`, counts as not set.
pub fn undoing(found: &Properties, ours: Option<&Look>, palette: &[Color]) -> Properties {
    let ours = ours.map(|ours| ours.properties(found)).unwrap_or_default();
    let theirs = |key: &str| found.get(key).filter(|&value| ours.get(key) != Some(value)).cloned();
    let mut undo = Properties::new();
    for appearance in APPEARANCES {
        // An escape sequence may have covered one appearance only, and left the user's plain keys.
        let own = ([appearance, ""].into_iter())
            .filter_map(|appearance| tab_color(found, appearance))
            .find(|(color, _)| !color::is_among(color, palette));
        undo.extend(own.map(|(color, _)| (format!("{COLOR}{appearance}"), color.clone())));
        undo.insert(format!("{USE_COLOR}{appearance}"), json!(own.is_some_and(|own| own.1)));
    }
    let title_is_ours = ours.contains_key(NAME) && found.get(NAME) == ours.get(NAME);
    undo.insert(BADGE.into(), theirs(BADGE).unwrap_or(json!("")));
    undo.insert(NAME.into(), theirs(NAME).unwrap_or(json!("")));
    undo.insert(
        ALLOW_TITLE.into(),
        json!(title_is_ours || found.get(ALLOW_TITLE).is_none_or(is_true)),
    );
    let parts = title_parts(found).map(|parts| parts & !TEMPORARY_NAME_PART);
    undo.extend(parts.map(|parts| (TITLE_PARTS.into(), json!(parts))));
    undo
}

/// What to inject after `restored` has been written, if that ends a pinned title.
///
/// Once a program has given a title, the profile's own name no longer replaces the one on show.
/// And the lock has kept the agent from clearing the window's title as it left.
pub fn unpinning(restored: &Properties) -> Option<String> {
    let name = restored.get(NAME)?.as_str()?;
    // Any name that comes this way is made to show, and as plain text.
    let is_wanted = !name.contains('\\')
        && title_parts(restored).is_some_and(|it| it & (NAME_PART | PROFILE_AND_NAME_PART) != 0);
    Some(escapes::name_and_window_title(if is_wanted { name } else { "" }, ""))
}

/// The colour that a tab with these properties shows, if it shows the same in light and dark.
pub fn shown_color(properties: &Properties) -> Option<Color> {
    let [plain, light, dark] = APPEARANCES.map(|it| color::decode(used_color(properties, it)?));
    plain.filter(|_| plain == light && plain == dark)
}

pub fn has_color_among(properties: &Properties, palette: &[Color]) -> bool {
    let mut colors = APPEARANCES.into_iter().filter_map(|it| used_color(properties, it));
    colors.any(|color| color::is_among(color, palette))
}

pub fn is_about_color(key: &str) -> bool {
    key.contains(COLOR)
}

/// Whether `found` still shows what was `written`, allowing for iTerm2's own number formats.
pub fn is_intact(found: &Properties, written: &Properties) -> bool {
    let same_text = |key| written.get(key).is_none_or(|text| found.get(key) == Some(text));
    shown_color(found) == shown_color(written)
        && TEXTS.into_iter().all(same_text)
        && title_parts(written).is_none_or(|parts| title_parts(found) == Some(parts))
}

/// The colour for this appearance, and whether it is switched on.
///
/// iTerm2 answers `false` for a switch that the profile lacks, so a suffixed switch is believed
/// only beside a colour with the same suffix.
fn tab_color<'a>(properties: &'a Properties, appearance: &str) -> Option<(&'a Value, bool)> {
    let is_on = |suffix| properties.get(&format!("{USE_COLOR}{suffix}")).is_some_and(is_true);
    match properties.get(&format!("{COLOR}{appearance}")) {
        Some(color) => Some((color, is_on(appearance))),
        None => Some((properties.get(COLOR)?, is_on(appearance) || is_on(""))),
    }
}

fn used_color<'a>(properties: &'a Properties, appearance: &str) -> Option<&'a Value> {
    tab_color(properties, appearance).and_then(|(color, is_on)| is_on.then_some(color))
}

fn title_parts(properties: &Properties) -> Option<u64> {
    properties.get(TITLE_PARTS)?.as_u64()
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

    fn properties(color: Color, text: &str) -> Properties {
        look(color, text).properties(&Properties::new())
    }

    #[test]
    fn the_users_own_look_comes_back_in_both_appearances() {
        let mut found = properties(GREEN, "mine");
        found.retain(|key, _| !key.ends_with(')'));
        found.extend(APPEARANCES.map(|it| (format!("{USE_COLOR}{it}"), json!(0))));
        found.insert(USE_COLOR.into(), json!(1));
        assert_eq!(undoing(&found, Some(&look(BLUE, "api")), &[BLUE]), properties(GREEN, "mine"));
    }

    #[test]
    fn our_own_paint_is_not_taken_for_the_earlier_look() {
        let undo = undoing(&properties(BLUE, "api"), Some(&look(GREEN, "api")), &[BLUE, GREEN]);
        assert_eq!(
            (shown_color(&undo), &undo[BADGE], &undo[ALLOW_TITLE]),
            (None, &json!(""), &json!(true))
        );
    }

    #[test]
    fn the_name_joins_the_users_parts_of_the_title_unless_that_is_custom() {
        let written = [2, 6, 3, 16, 2050].map(|parts| {
            let earlier = undoing(&[(TITLE_PARTS.into(), json!(parts))].into(), None, &[]);
            title_parts(&look(BLUE, "api").properties(&earlier))
        });
        assert_eq!(written, [Some(3), Some(7), Some(3), None, Some(3)]);
    }
}

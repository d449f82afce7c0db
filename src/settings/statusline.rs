//! `[statusline]`.

use anstyle::{Ansi256Color, AnsiColor, RgbColor, Style};
use serde::Deserialize;
use smart_default::SmartDefault;

use super::Color;
use super::quota::Percent;
use super::values::choice;
use crate::settings::language::Language;

choice!(Preset, "a preset":
    Default "default", Classic "classic", Minimal "minimal", Essential "essential", Full "full");
choice!(TimeFormat, "a time format": Hours24 "24h", Hours12 "12h", Relative "relative");
// The most important first: a narrow line drops them from the end.
choice!(Segment, "a segment":
    Context "context", Waiting "waiting", Session "session", Week "week", Model "model",
    Project "project", Git "git", Todos "todos", Agents "agents", Tools "tools", Cost "cost",
    Account "account", Cache "cache", Duration "duration", Changes "changes", Skills "skills",
    Mcp "mcp", Counts "counts", Budget "budget");

impl Segment {
    /// The value of `lines` in the file.
    pub fn as_setting(lines: &[Vec<Self>]) -> toml_edit::Value {
        let line = |line: &Vec<Self>| toml_edit::Value::from_iter(line.iter().map(|it| it.name()));
        lines.iter().map(line).collect()
    }
}

impl Preset {
    pub fn lines(self) -> &'static [&'static [Segment]] {
        use Segment::*;
        match self {
            Self::Default => &[&[Model, Project, Git, Cost, Waiting], &[Context, Session, Week]],
            Self::Classic => &[&[Account, Model, Context, Session, Week, Cost, Git]],
            Self::Minimal => &[&[Model, Project, Git, Context]],
            Self::Essential => &[
                &[Model, Project, Git, Duration, Waiting],
                &[Context, Session, Week],
                &[Tools],
                &[Agents, Todos],
            ],
            Self::Full => &[
                &[Model, Project, Git, Account, Waiting],
                &[Context, Session, Week],
                &[Cost, Cache, Duration, Changes, Counts],
                &[Tools, Skills, Mcp],
                &[Agents, Todos],
            ],
        }
    }
}

#[derive(Clone, Debug, SmartDefault, PartialEq, Deserialize)]
#[serde(default)]
pub struct Statusline {
    #[default(Preset::Default)]
    pub preset: Preset,
    /// Empty for the preset's.
    pub lines: Vec<Vec<Segment>>,
    pub language: Language,
    pub ascii: bool,
    #[default(TimeFormat::Hours24)]
    pub time_format: TimeFormat,
    #[default(1)]
    pub path_depth: u8,
    /// Whether a gauge has its bar below `warn_at` too. Unset, the preset decides.
    pub bars: Option<bool>,
    /// Whether a quota shows its tokens and API cost. Unset, the preset decides.
    pub quota_tokens: Option<bool>,
    #[default(Percent(70))]
    pub warn_at: Percent,
    #[default(Percent(90))]
    pub danger_at: Percent,
    #[default([90, 95, 97, 99].map(Percent).into())]
    pub context_alert_at: Vec<Percent>,
    #[default(true)]
    pub git_dirty: bool,
    #[default(true)]
    pub git_ahead_behind: bool,
    #[default(true)]
    pub git_counts: bool,
    pub jujutsu: bool,
    pub colors: Palette,
}

impl Statusline {
    pub fn lines(&self) -> impl Iterator<Item = &[Segment]> {
        let of_preset = if self.lines.is_empty() { self.preset.lines() } else { &[] };
        of_preset.iter().copied().chain(self.lines.iter().map(Vec::as_slice))
    }

    pub fn shows_any(&self, segments: &[Segment]) -> bool {
        self.lines().flatten().any(|segment| segments.contains(segment))
    }

    pub fn has_bars(&self) -> bool {
        self.bars.unwrap_or(!matches!(self.preset, Preset::Default | Preset::Classic))
    }

    pub fn has_quota_tokens(&self) -> bool {
        self.quota_tokens.unwrap_or(matches!(self.preset, Preset::Classic | Preset::Full))
    }
}

#[derive(Clone, Debug, SmartDefault, PartialEq, Deserialize)]
#[serde(default)]
pub struct Palette {
    #[default(TextColor(AnsiColor::Cyan.on_default()))]
    pub model: TextColor,
    #[default(TextColor(AnsiColor::Blue.on_default()))]
    pub project: TextColor,
    #[default(TextColor(AnsiColor::Magenta.on_default()))]
    pub git: TextColor,
    #[default(TextColor(Style::new().dimmed()))]
    pub label: TextColor,
    #[default(TextColor(AnsiColor::Green.on_default()))]
    pub good: TextColor,
    #[default(TextColor(AnsiColor::Yellow.on_default()))]
    pub warn: TextColor,
    #[default(TextColor(AnsiColor::Red.on_default()))]
    pub danger: TextColor,
    #[default(TextColor(Ansi256Color(208).on_default()))]
    pub waiting: TextColor,
}

/// A colour of the terminal's by name or number, six hex digits, `dim` or `none`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct TextColor(pub Style);

impl TryFrom<String> for TextColor {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        const NAMES: [&str; 8] =
            ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
        let name = text.to_lowercase().replace(['_', '-', ' '], "");
        let (hue, offset) = name.strip_prefix("bright").map_or((&*name, 0), |hue| (hue, 8));
        let named = NAMES.iter().position(|known| *known == hue);
        let named = named.and_then(|index| Ansi256Color(index as u8 + offset).into_ansi());
        Ok(Self(match name.as_str() {
            "dim" => Style::new().dimmed(),
            "none" => Style::new(),
            _ if let Some(color) = named => color.on_default(),
            number if let (..=3, Ok(index)) = (number.len(), text.trim().parse()) => {
                Ansi256Color(index).on_default()
            }
            _ if let (6.., Ok(Color([r, g, b]))) = (name.len(), text.parse()) => {
                RgbColor(r, g, b).on_default()
            }
            _ => {
                return Err(format!(
                    "{text:?} is not a colour; write a name such as \"cyan\" or \"bright_red\", \
                     a number to 255, six hex digits, \"dim\" or \"none\""
                ));
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::settings::Loaded;

    #[test]
    fn names_are_read_in_any_case_and_a_wrong_one_is_named() {
        let text = "[StatusLine]\nPreset = 'FULL'\ncolours = {git = 'Bright-Red', model = 7}";
        let read = Loaded::parse(text.into()).unwrap().settings.statusline;
        assert_eq!(read.preset, Preset::Full);
        assert_eq!(read.colors.git.0, AnsiColor::BrightRed.on_default());
        assert_eq!(read.colors.model.0, Ansi256Color(7).on_default());
        let problem = Loaded::parse("[statusline]\nlines = [['gti']]".into()).unwrap_err();
        assert!(problem.to_string().contains("line 2: statusline.lines[0][0]: \"gti\" is not a"));
        assert!(TextColor::try_from("256".to_owned()).is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn six_digits_are_always_hex(hex in "#?(000[01][0-9]{2}|[0-9a-fA-F]{6})") {
            let Color([r, g, b]) = hex.parse().unwrap();
            prop_assert_eq!(TextColor::try_from(hex), Ok(TextColor(RgbColor(r, g, b).on_default())));
        }
    }
}

//! Escape sequences, most of them iTerm2's.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Paint;
use crate::domain::State;
use crate::domain::text::plain;
use crate::settings::Color;

pub fn osc(body: &str) -> String {
    format!("\x1b]{}\x07", plain(body))
}

/// `text` as an iTerm2 template that shows just that. Templates evaluate `\(…)`.
pub fn literal(text: &str) -> String {
    text.replace('\\', r"\\")
}

pub fn tab_color(color: Option<Color>) -> String {
    // Without `srgb:`, iTerm2 reads the colour as Display P3.
    let value = color.map_or("default".into(), |color| format!("srgb:{color}"));
    osc(&format!("1337;SetColors=tab={value}"))
}

pub fn badge(text: &str) -> String {
    osc(&format!("1337;SetBadgeFormat={}", BASE64_STANDARD.encode(literal(text))))
}

pub fn title(text: &str) -> String {
    osc(&format!("0;{text}"))
}

/// The session's name and the window's title.
pub fn name_and_window_title(name: &str, window: &str) -> String {
    osc(&format!("1;{name}")) + &osc(&format!("2;{window}"))
}

/// One bounce of the Dock icon. `yes` would go on until iTerm2 is activated.
pub fn bounce() -> String {
    osc("1337;RequestAttention=once")
}

pub fn stop_bouncing() -> String {
    osc("1337;RequestAttention=no")
}

pub fn user_variable(name: &str, value: &str) -> String {
    osc(&format!("1337;SetUserVar={name}={}", BASE64_STANDARD.encode(value)))
}

/// A bar that moves while working, and is full while waiting: red for an error, else paused.
pub fn progress(state: Option<State>) -> String {
    osc(match state {
        None | Some(State::Idle) => "9;4;0",
        Some(State::Working) => "9;4;3",
        Some(State::NeedsInput | State::Done) => "9;4;4;100",
        Some(State::Error) => "9;4;2;100",
    })
}

/// OSC 7501. The record has an id of its own, so that it replaces none that the agent reports.
pub fn program_status(paint: Option<&Paint>) -> String {
    let state = paint.map_or("clear", |paint| match paint.state {
        State::NeedsInput => "blocked",
        state => state.name(),
    });
    let is_safe = |c: &char| c.is_ascii_alphanumeric() || *c == '-';
    let app = paint.map(|paint| paint.agent.chars().filter(is_safe).take(32).collect::<String>());
    let app = app.map(|app| format!(":app={app}")).unwrap_or_default();
    osc(&format!("7501;state={state}:id=headsup{app}"))
}

/// iTerm2 3.7's status dot. It sorts and counts sessions by these three words.
pub fn tab_status(paint: Option<&Paint>) -> String {
    let Some(paint) = paint else { return osc("21337;status=;indicator=;detail=") };
    let word = match paint.state {
        State::Idle => "idle",
        State::Working => "working",
        State::NeedsInput | State::Done | State::Error => "waiting",
    };
    let detail = literal(paint.detail.as_deref().unwrap_or_default()).replace(';', r"\;");
    osc(&format!("21337;status={word};indicator=#{};detail={detail}", paint.color))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_sequence_or_its_field() {
        assert_eq!(title("a\x07\x1b[2J\u{9c}"), "\x1b]0;a[2J\x07");
        let paint = Paint { agent: "a:state=done".into(), ..Paint::sample(State::NeedsInput) };
        assert_eq!(
            program_status(Some(&paint)),
            "\x1b]7501;state=blocked:id=headsup:app=astatedone\x07"
        );
        let paint = Paint { detail: Some(r"x;status=idle\".into()), ..Paint::sample(State::Done) };
        assert_eq!(
            tab_status(Some(&paint)),
            "\x1b]21337;status=waiting;indicator=#e67e22;detail=x\\;status=idle\\\\\x07"
        );
    }
}

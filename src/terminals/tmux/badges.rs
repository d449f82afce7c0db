//! The formats that users put in their status line, and the options that style them.

use super::options::{PANE_STATUS, WINDOW_STATUS};

/// Each is set only where the user has not set it.
pub fn defaults() -> Vec<(&'static str, String)> {
    let styles = [
        ("@claude_status_color", "#D97757"),
        ("@claude_status_error_color", "red"),
        ("@claude_status_icon_working", "✱"),
        ("@claude_status_icon_need_input", "?"),
        ("@claude_status_icon_waiting", "●"),
        ("@claude_status_icon_error", "✗"),
    ];
    let badges =
        [("@claude_badge_win", badge(WINDOW_STATUS)), ("@claude_badge_pane", badge(PANE_STATUS))];
    styles.into_iter().map(|(name, value)| (name, value.to_owned())).chain(badges).collect()
}

/// The icon for the value of `status` and a space, or nothing when that is not set.
fn badge(status: &str) -> String {
    let when = |value, then: &str, otherwise: &str| {
        format!("#{{?#{{==:#{{{status}}},{value}}},{then},{otherwise}}}")
    };
    let color = when("error", "#{@claude_status_error_color}", "#{@claude_status_color}");
    let icon = ["working", "need_input", "error"]
        .into_iter()
        .fold("#{@claude_status_icon_waiting}".to_owned(), |otherwise, value| {
            when(value, &format!("#{{@claude_status_icon_{value}}}"), &otherwise)
        });
    format!("#{{?{status},#[fg={color}]{icon}#[fg=default] ,}}")
}

//! The formats that users put in their status line, and the options that style them.
//! The names are those of tmux-claude-status, so that its users' tmux.conf keeps working.

// The options that the formats read.
pub const PANE_STATUS: &str = "@claude_pane_status";
pub const PANE_AGE: &str = "@headsup_pane_age";
pub const WINDOW_STATUS: &str = "@claude_win_status";
pub const WINDOW_WAIT: &str = "@claude_win_wait";
pub const WINDOW_AGE: &str = "@headsup_win_age";
pub const WINDOW_NAME: &str = "@headsup_win_name";
pub const SUMMARY: &str = "@claude_status_summary";
pub const SPINNER_FRAME: &str = "@claude_spinner_frame";
/// Takes the place of an age where a `waiting` session has nothing new to read.
pub const READ: &str = "read";
/// Set by `headsup tmux init`. Each frame is a full redraw, which nobody should get unasked.
pub const ANIMATE: &str = "@headsup_animate";

pub const FRAMES: &str = "@claude_spinner_frames";
pub const OLD_SECONDS: &str = "@claude_status_waiting_old_secs";
pub const STALE_SECONDS: &str = "@claude_status_waiting_stale_secs";

/// Each is set only where the user has not set it.
pub const STYLES: &[(&str, &str)] = &[
    ("@claude_status_color", "#D97757"),
    ("@claude_status_icon_working", "✱"),
    ("@claude_status_icon_need_input", "?"),
    ("@claude_status_icon_waiting", "●"),
    ("@claude_status_icon_waiting_old", "•"),
    ("@claude_status_icon_waiting_stale", "·"),
    ("@claude_status_icon_read", "○"),
    ("@claude_status_icon_error", "✗"),
    (OLD_SECONDS, "300"),
    (STALE_SECONDS, "1800"),
    (FRAMES, "✻ ✳ ✶ ✱"),
];

const COLOR: &str = "#{@claude_status_color}";
/// Behind a badge that we add ourselves, since its colour cannot be read on every status line.
const BACKGROUND: &str = "#[bg=colour234]";

pub const WINDOW_LIST: &str = "@headsup_badge";
pub const STATUS_RIGHT: &str = "@headsup_summary";

/// They read the styles, and a theme's colours, when they are drawn: the order of loading is free.
pub fn formats() -> [(&'static str, String); 3] {
    let badge = |status, mark: String| when(status, &format!("{mark}#[fg=default] "), "");
    [
        ("@claude_badge_win", badge(WINDOW_STATUS, window_mark())),
        ("@claude_badge_pane", badge(PANE_STATUS, mark(PANE_STATUS, PANE_AGE))),
        ("@claude_badge_summary", summary()),
    ]
}

/// What setting a server up adds to its status line.
pub fn added_formats() -> [(&'static str, String); 2] {
    // tmux names a window after its program, unless the user has named it.
    let name = when("automatic-rename", &format!("#{{{WINDOW_NAME}}} "), "");
    let badge = format!("{BACKGROUND}{}#[default] {name}", window_mark());
    let summary = format!("{BACKGROUND} #{{E:@claude_badge_summary}}#[default] ");
    [(WINDOW_LIST, when(WINDOW_STATUS, &badge, "")), (STATUS_RIGHT, when(SUMMARY, &summary, ""))]
}

fn window_mark() -> String {
    mark(WINDOW_STATUS, WINDOW_AGE) + &when(WINDOW_WAIT, &format!(" #{{{WINDOW_WAIT}}}"), "")
}

/// The icon of a status, in its colour.
fn mark(status: &str, age: &str) -> String {
    let icon = |name: &str| format!("#{{@claude_status_icon_{name}}}");
    let error_color = or("@claude_status_error_color", &or("@thm_red", "red"));
    let color = when_is(status, "error", &error_color, COLOR);
    let stale = format!("#[dim]{}#[nodim]", icon("waiting_stale"));
    let waiting =
        when_is(age, "stale", &stale, &when_is(age, "old", &icon("waiting_old"), &icon("waiting")));
    let waiting = when_is(age, READ, &format!("#[dim]{}#[nodim]", icon("read")), &waiting);
    let chosen = [
        ("working", or(SPINNER_FRAME, &icon("working"))),
        ("need_input", icon("need_input")),
        ("error", icon("error")),
    ]
    .into_iter()
    .fold(waiting, |otherwise, (value, then)| when_is(status, value, &then, &otherwise));
    format!("#[fg={color}]{chosen}")
}

/// Plain text, or a pill where catppuccin is loaded. Its users have a Nerd Font; others may not.
fn summary() -> String {
    const ICON: &str = "@claude_status_summary_icon";
    let plain = format!(
        "#[fg={COLOR}]{}#{{{SUMMARY}}}#[fg=default] ",
        when(ICON, &format!("#{{{ICON}}} "), "")
    );
    let pill = format!(
        "#[fg={COLOR}]{}#[fg=#{{@thm_crust}}]#[bg={COLOR}]{} #[fg=#{{@thm_fg}}]#[bg=#{{@thm_surface_0}}] #{{{SUMMARY}}} #[default]",
        or("@catppuccin_status_left_separator", "\u{e0b6}"),
        or(ICON, "\u{f06a9}"),
    );
    when(SUMMARY, &when("@thm_crust", &pill, &plain), "")
}

/// No branch may hold a bare comma, which is why each style has brackets of its own.
fn when(condition: &str, then: &str, otherwise: &str) -> String {
    format!("#{{?{condition},{then},{otherwise}}}")
}

fn when_is(option: &str, value: &str, then: &str, otherwise: &str) -> String {
    when(&format!("#{{==:#{{{option}}},{value}}}"), then, otherwise)
}

fn or(option: &str, otherwise: &str) -> String {
    when(option, &format!("#{{{option}}}"), otherwise)
}

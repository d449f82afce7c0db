//! The messages that go to the page, whose types are in `assets/types.js`. Server and page ship
//! together, so these are no public format. Times are in milliseconds since 1970.

use std::path::Path;

use axum::extract::ws::Utf8Bytes;
use serde::Serialize;
use serde_json::{Value, json};

use super::shared::Labels;
use super::sources::pane_key;
use super::timeline::{Lane, Notice};
use crate::domain::text::plain;
use crate::hosts::SessionView;
use crate::platform::paths::Paths;
use crate::terminals::Instance;
use crate::terminals::plan::{Tab, Tile, Window};
use crate::terminals::screen::{Ink, Run, Screen};
use crate::usage::calendar::{self, Zone};

/// Not a `Value`, since it is built on the way from every event to the page.
#[derive(Serialize)]
#[serde(tag = "type", rename = "board", rename_all = "camelCase")]
struct Board<'a> {
    sessions: Vec<Session<'a>>,
    notices: Vec<Session<'a>>,
    is_disabled: bool,
    /// It makes the message a new one when only the inbox has changed, so that pages ask for that.
    inbox_revision: u64,
}

#[derive(Serialize)]
struct Session<'a> {
    id: String,
    agent: &'a str,
    label: &'a str,
    path: String,
    pane: Option<String>,
    state: &'a str,
    detail: Option<&'a str>,
    since: i64,
    /// Whether it belongs under "Needs you".
    waits: bool,
}

impl<'a> Session<'a> {
    fn of(view: &'a SessionView, paths: &Paths) -> Self {
        Self {
            id: view.id(),
            agent: view.agent_title(),
            label: &view.name,
            path: folder(&view.info.cwd, paths),
            pane: super::sources::session_key(view),
            state: view.state.name(),
            detail: if view.is_reachable() {
                view.detail.as_deref()
            } else {
                Some(view.state_name())
            },
            since: view.since.timestamp_millis(),
            waits: view.is_waiting(),
        }
    }

    fn of_notice(lane: &'a Lane, notice: &'a Notice, paths: &Paths) -> Self {
        Self {
            id: lane.id.0.clone(),
            agent: &lane.name.agent,
            label: &lane.name.label,
            path: folder(&lane.name.cwd, paths),
            pane: lane.name.pane.clone(),
            state: &notice.status.state,
            detail: notice.status.detail.as_deref(),
            since: notice.status.since.timestamp_millis(),
            waits: notice.settled_at.is_none(),
        }
    }
}

/// What tells a session's row from the others, in Today and in Debug.
pub fn lane_name(Lane { id: (id, started), name, .. }: &Lane, paths: &Paths) -> Value {
    json!({
        "key": format!("{id} {started}"),
        "id": id,
        "label": name.label,
        "title": name.title,
        "agent": name.agent,
        "folder": folder(&name.cwd, paths),
    })
}

pub fn folder(path: &Path, paths: &Paths) -> String {
    let folder = plain(&paths.abbreviate(path));
    if folder == "~/" { "~".into() } else { folder }
}

fn message(value: &impl Serialize) -> Utf8Bytes {
    serde_json::to_string(value).unwrap_or_default().into()
}

pub fn board(
    sessions: &[SessionView],
    notices: &[(&Lane, &Notice)],
    is_disabled: bool,
    inbox_revision: u64,
    paths: &Paths,
) -> Utf8Bytes {
    message(&Board {
        sessions: sessions.iter().map(|session| Session::of(session, paths)).collect(),
        notices: notices.iter().map(|(lane, it)| Session::of_notice(lane, it, paths)).collect(),
        is_disabled,
        inbox_revision,
    })
}

pub fn layout(
    terminals: &[(Instance, Vec<Window>)],
    labels: &Labels,
    problems: Vec<&str>,
    paths: &Paths,
) -> Utf8Bytes {
    let pane = |tile: &Tile| {
        json!({
            "key": pane_key(&tile.pane),
            "id": tile.pane.to_string(),
            "label": labels.get(&tile.pane).map(|label| plain(label)),
            "title": plain(&tile.title),
            "path": folder(Path::new(&tile.path), paths),
            "command": plain(&tile.command),
            "pid": tile.pid,
            "frame": tile.frame.map(|frame| [frame.left, frame.top, frame.width, frame.height]),
            "grid": tile.grid,
            "focused": tile.is_focused,
        })
    };
    let windows = terminals.iter().flat_map(|(terminal, windows)| {
        let tab = move |tab: &Tab| {
            let (shown, covered): (Vec<_>, _) = tab.tiles.iter().partition(|it| it.frame.is_some());
            json!({
                "key": terminal.key(&tab.id),
                "name": plain(&tab.name),
                "size": tab.size,
                "panes": shown.into_iter().map(pane).collect::<Value>(),
                "covered": covered.iter().map(|tile| pane_key(&tile.pane)).collect::<Value>(),
            })
        };
        windows.iter().map(move |window| {
            json!({
                "key": terminal.key(&window.id),
                "terminal": terminal.terminal().title(),
                "name": plain(&window.name),
                "tabs": window.tabs.iter().map(tab).collect::<Value>(),
            })
        })
    });
    message(&json!({"type": "layout", "windows": windows.collect::<Value>(), "problems": problems}))
}

pub fn screen(key: &str, screen: &Screen) -> Utf8Bytes {
    let ink = |ink: Option<Ink>| match ink {
        Some(Ink::Indexed(index)) => json!(index),
        Some(Ink::Rgb([red, green, blue])) => json!(format!("#{red:02x}{green:02x}{blue:02x}")),
        None => Value::Null,
    };
    let run = |Run { column, cells, text, style }: &Run| {
        let flags = [
            (style.bold, 'b'),
            (style.faint, 'f'),
            (style.italic, 'i'),
            (style.underline, 'u'),
            (style.strikethrough, 's'),
            (style.inverse, 'r'),
        ];
        let flags: String = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
        json!([column, cells, text, ink(style.foreground), ink(style.background), flags])
    };
    let lines = screen.lines.iter().map(|line| line.runs.iter().map(run).collect::<Value>());
    message(&json!({"type": "screen", "pane": key, "lines": lines.collect::<Value>()}))
}

/// Lets the page tell a quiet server from a dead tunnel, and gives it our clock and zone.
pub fn tick() -> Utf8Bytes {
    let now = calendar::now();
    let offset = Zone::local().time(now).and_utc().timestamp_millis() - now;
    let version = env!("CARGO_PKG_VERSION");
    message(&json!({"type": "tick", "now": now, "utcOffset": offset, "version": version}))
}

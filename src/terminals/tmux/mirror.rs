//! A server's layout and screens, and the changes that the dashboard can make to it.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};

use anyhow::{Result, anyhow, ensure};
use async_trait::async_trait;
use chrono::Utc;

use super::client::{Client, words};
use super::format::{literal, unescaped};
use crate::domain::{PaneId, ServerId};
use crate::terminals::capture::{self, Widths};
use crate::terminals::plan::{Frame, Level, Preset, Split, Tab, Tile, Window};
use crate::terminals::screen::Screen;

/// A cell is about twice as tall as it is wide.
const CELL_HEIGHT: u32 = 2;
const TEXTS: [&str; 11] = [
    "session_id",
    "session_name",
    "window_id",
    "window_name",
    "pane_id",
    "pane_title",
    "host",
    "pane_current_path",
    "pane_current_command",
    "session_attached_list",
    "version",
];
const NUMBERS: [&str; 13] = [
    "pid",
    "session_attached",
    "window_active",
    "window_zoomed_flag",
    "window_activity",
    "window_width",
    "window_height",
    "pane_active",
    "pane_pid",
    "pane_left",
    "pane_top",
    "pane_width",
    "pane_height",
];

pub struct Mirror {
    client: Client,
    /// Separates fields and captures. It is random, since a path or a screen can hold any text.
    mark: String,
    /// When each pane's window last had output, in seconds since 1970.
    activity: BTreeMap<String, i64>,
    captured: BTreeMap<PaneId, Captured>,
    widths: Widths,
}

struct Captured {
    at: i64,
    grid: (u32, u32),
    pid: Option<u32>,
}

impl Mirror {
    pub fn new(server: ServerId) -> Self {
        let mark = format!("<{:x}>", RandomState::new().hash_one(server.pid));
        let (activity, captured, widths) = Default::default();
        Self { client: Client::new(server), mark, activity, captured, widths }
    }

    /// Activity is told in whole seconds, so a capture in the same second may have missed some.
    fn is_current(&self, tile: &Tile, now: i64) -> bool {
        let activity = self.activity.get(&tile.pane.to_string());
        self.captured.get(&tile.pane).zip(activity).is_some_and(|(captured, &activity)| {
            (captured.grid, captured.pid) == (tile.grid, tile.pid)
                && (activity + 1..=now).contains(&captured.at)
        })
    }

    /// Runs a command that makes a pane, and returns the pane's id.
    async fn open(&mut self, command: [&str; 3], directory: &str) -> Result<String> {
        let mut command = words(command);
        command.extend(words(["-P", "-F", "#{pane_id}"]));
        if !directory.is_empty() {
            command.extend(words(["-c", &literal(directory)]));
        }
        Ok(self.client.run(vec![command]).await?.trim().to_owned())
    }
}

#[async_trait]
impl crate::terminals::Mirror for Mirror {
    async fn survey(&mut self) -> Result<Vec<Window>> {
        let field = |name| format!("#{{{name}}}{}", self.mark);
        let format: String = TEXTS.iter().chain(&NUMBERS).map(field).collect();
        let printed = self.client.run(vec![words(["list-panes", "-a", "-F", &format])]).await?;
        let rows = Row::all(&printed, &self.mark);
        let server = &self.client.server;
        let is_ours = |row: &Row| Some(row.number("pid")) == server.pid;
        ensure!(rows.iter().all(is_ours), "the tmux server has been replaced");
        let activity =
            |row: &Row| (row.text("pane_id").into(), row.number("window_activity").into());
        self.widths = Widths::of_version(rows.first().map_or("", |row| row.text("version")));
        self.activity = rows.iter().map(activity).collect();
        self.captured.retain(|pane, _| self.activity.contains_key(&pane.to_string()));
        Ok(arrange(&rows, server))
    }

    /// The screens of those `tiles` that may have changed since they were last fetched.
    async fn screens(&mut self, tiles: &[&Tile]) -> Result<Vec<(PaneId, Screen)>> {
        let at = Utc::now().timestamp();
        self.captured.retain(|pane, _| tiles.iter().any(|tile| tile.pane == *pane));
        let stale: Vec<_> = tiles.iter().filter(|tile| !self.is_current(tile, at)).collect();
        let commands = stale.iter().flat_map(|tile| {
            let capture = words(["capture-pane", "-peN", "-t", &tile.pane.to_string()]);
            [capture, words(["display-message", "-p", &self.mark])]
        });
        let printed = self.client.run(commands.collect()).await?;
        let end = format!("{}\n", self.mark);
        let mut screens = Vec::new();
        for (Tile { pane, grid, pid, .. }, capture) in stale.into_iter().zip(printed.split(&end)) {
            self.captured.insert(pane.clone(), Captured { at, grid: *grid, pid: *pid });
            screens.push((pane.clone(), capture::parse(capture, self.widths)));
        }
        Ok(screens)
    }

    async fn rename(&mut self, level: Level, id: &str, name: &str) -> Result<()> {
        ensure!(level != Level::Window || !name.is_empty(), "a tmux session needs a name");
        let name = literal(name);
        let command = match level {
            Level::Window => words(["rename-session", "-t", id, "--", &name]),
            Level::Tab if name.is_empty() => {
                words(["set", "-w", "-t", id, "automatic-rename", "on"])
            }
            Level::Tab => words(["rename-window", "-t", id, "--", &name]),
            Level::Pane => words(["select-pane", "-t", id, "-T", &name]),
        };
        match self.client.run(vec![command]).await {
            Err(error) if format!("{error:#}").contains("duplicate session") => {
                Err(anyhow!("another tmux session has that name"))
            }
            result => result.map(drop),
        }
    }

    async fn new_tab(&mut self, window: &str, directory: &str, preset: Preset) -> Result<()> {
        let mut panes =
            vec![self.open(["new-window", "-t", &format!("{window}:")], directory).await?];
        for &(index, split) in preset.splits() {
            let flags = if split == Split::SideBySide { "-dht" } else { "-dvt" };
            let pane = self.open(["split-window", flags, &panes[index]], directory).await?;
            panes.push(pane);
        }
        Ok(())
    }

    fn breaks_on_failure(&self) -> bool {
        false
    }
}

/// One pane's fields, in the order of `TEXTS` and then `NUMBERS`.
struct Row<'a>(Vec<&'a str>);

impl<'a> Row<'a> {
    fn all(printed: &'a str, mark: &str) -> Vec<Self> {
        let fields: Vec<_> = printed.split(mark).collect();
        let row = |fields: &[&'a str]| {
            let mut fields = fields.to_vec();
            // The end of the line before.
            fields[0] = fields[0].trim_start();
            Self(fields)
        };
        fields.chunks_exact(TEXTS.len() + NUMBERS.len()).map(row).collect()
    }

    fn text(&self, name: &str) -> &'a str {
        let index = TEXTS.iter().chain(&NUMBERS).position(|field| *field == name);
        index.map_or("", |index| self.0[index])
    }

    fn number(&self, name: &str) -> u32 {
        self.text(name).parse().unwrap_or(0)
    }

    /// No pane is larger, and so sums of these stay in range.
    fn cells(&self, name: &str) -> u32 {
        self.number(name).min(u16::MAX.into())
    }

    fn is(&self, name: &str) -> bool {
        self.number(name) > 0
    }

    /// A pane and its tab both take in the border after them, so that tiles meet.
    fn extent(&self, width: &str, height: &str) -> (u32, u32) {
        (self.cells(width) + 1, (self.cells(height) + 1) * CELL_HEIGHT)
    }

    fn tile(&self, server: &ServerId, is_focused: bool) -> Tile {
        let (width, height) = self.extent("pane_width", "pane_height");
        let (left, top) = (self.cells("pane_left"), self.cells("pane_top") * CELL_HEIGHT);
        let is_covered = self.is("window_zoomed_flag") && !self.is("pane_active");
        // A pane with no title of its own has the machine's name.
        let title = Some(self.text("pane_title")).filter(|title| *title != self.text("host"));
        Tile {
            pane: super::pane(server, self.text("pane_id")),
            title: title.unwrap_or_default().into(),
            path: self.text("pane_current_path").into(),
            command: self.text("pane_current_command").into(),
            pid: self.text("pane_pid").parse().ok(),
            frame: (!is_covered).then_some(Frame { left, top, width, height }),
            grid: (self.cells("pane_width"), self.cells("pane_height")),
            is_focused,
            is_current: self.is("pane_active") && self.is("window_active"),
            copy_of: None,
        }
    }
}

/// A window that is linked into several sessions is shown once, in the first.
fn arrange(rows: &[Row], server: &ServerId) -> Vec<Window> {
    let any_attached = rows.iter().any(|row| row.is("session_attached"));
    let has_focus = |row: &&Row| {
        row.is("pane_active")
            && row.is("window_active")
            && row.is("session_attached") == any_attached
    };
    let focused: BTreeSet<_> =
        rows.iter().filter(has_focus).map(|row| row.text("pane_id")).collect();
    let mut shown = BTreeSet::new();
    let (rows, repeated): (Vec<_>, Vec<_>) =
        rows.iter().partition(|row| shown.insert(row.text("pane_id")));
    let mut also_in = BTreeMap::<_, Vec<_>>::new();
    for row in repeated {
        also_in.entry(row.text("window_id")).or_default().push(unescaped(row.text("session_name")));
    }

    let tile = |row: &&Row| row.tile(server, focused.contains(row.text("pane_id")));
    let tab = |rows: &[&Row]| Tab {
        id: rows[0].text("window_id").into(),
        name: unescaped(rows[0].text("window_name")),
        also_in: also_in.get(rows[0].text("window_id")).cloned().unwrap_or_default(),
        size: rows[0].extent("window_width", "window_height"),
        tiles: rows.iter().map(tile).collect(),
    };
    let window = |rows: &[&Row]| Window {
        id: rows[0].text("session_id").into(),
        name: unescaped(rows[0].text("session_name")),
        client_ttys: rows[0]
            .text("session_attached_list")
            .split_terminator(',')
            .map(String::from)
            .collect(),
        tabs: rows.chunk_by(|a, b| a.text("window_id") == b.text("window_id")).map(tab).collect(),
    };
    rows.chunk_by(|a, b| a.text("session_id") == b.text("session_id")).map(window).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn arranged(rows: &[&[(&str, &str)]]) -> Vec<Window> {
        let line = |row: &&[(&str, &str)]| {
            let value = |name| row.iter().find(|pair| pair.0 == name).map_or("0", |pair| pair.1);
            let fields = TEXTS.iter().chain(&NUMBERS).map(|name| format!("{}<m>", value(*name)));
            fields.collect::<String>() + "\n"
        };
        let printed: String = rows.iter().map(line).collect();
        arrange(&Row::all(&printed, "<m>"), &ServerId { socket: "/s".into(), pid: Some(0) })
    }

    #[test]
    fn a_linked_window_shows_once_and_keeps_its_focus() {
        let active = [("pane_id", "%1"), ("pane_active", "1"), ("window_active", "1")];
        let attached = [&active[..], &[("session_id", "$1"), ("session_attached", "1")]].concat();
        let windows = arranged(&[&[("pane_id", "%1")], &attached]);
        let tiles: Vec<_> = windows.iter().flat_map(Window::tiles).collect();
        assert_eq!((windows.len(), tiles.len(), tiles[0].is_focused), (1, 1, true));
    }

    #[test]
    fn a_zoomed_pane_covers_the_others() {
        let zoomed = ("window_zoomed_flag", "1");
        let windows = arranged(&[&[zoomed, ("pane_id", "%1"), ("pane_active", "1")], &[zoomed]]);
        let shown: Vec<_> = windows[0].tiles().map(|tile| tile.frame.is_some()).collect();
        assert_eq!(shown, [true, false]);
    }

    #[test]
    fn fuzz_tmux_layouts() {
        let row = "$0<m>main<m>@1<m>api<m>%1<m>title<m>host<m>/src<m>sh<m>/dev/pts/1<m>3.3a<m>7<m>1<m>1<m>0<m>1798214327<m>100<m>24<m>1<m>9<m>0<m>12<m>50<m>11<m>\n";
        let samples = [row.to_owned() + &row.replace("%1", "%2"), row.replace("100", "4294967295")];
        crate::fuzz::text(&samples, |printed| {
            let rows = Row::all(printed, "<m>");
            let windows = arrange(&rows, &ServerId { socket: "/s".into(), pid: Some(7) });
            let panes: BTreeSet<_> = rows.iter().map(|row| row.text("pane_id")).collect();
            assert_eq!(windows.iter().flat_map(Window::tiles).count(), panes.len());
        });
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_path_stays_in_its_field(path in "[a/\t\n <>é]{0,12}") {
            let windows = arranged(&[&[("pane_id", "%1"), ("pane_current_path", &path)], &[]]);
            let paths: Vec<_> = windows[0].tiles().map(|tile| tile.path.as_str()).collect();
            prop_assert_eq!(paths, [path.as_str(), "0"]);
        }
    }
}

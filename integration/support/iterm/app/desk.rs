//! What the dashboard asks of the stand-in: geometry, screens, names and new tabs.

use std::collections::BTreeMap;

use serde_json::json;
use unicode_width::UnicodeWidthChar;

use super::{App, MALFORMED, NO_SESSION};
use crate::support::iterm::wire::link::Child;
use crate::support::iterm::wire::{self, reply};

const SCREEN_CHANGED: i32 = 2;
/// Of the window and of a cell, in points.
const SIZE: (i32, i32) = (800, 480);
const CELL: (i32, i32) = (8, 16);

#[derive(Default)]
pub struct Desk {
    /// By the id of a window, tab or session.
    pub names: BTreeMap<String, String>,
    /// The folder and the process of each session that has them.
    pub paths: BTreeMap<String, String>,
    pub pids: BTreeMap<String, u32>,
    pub screens_fetched: usize,
    screens: BTreeMap<String, String>,
    /// For each pane made by a request: the pane that was halved, and whether side by side.
    pub splits: BTreeMap<String, (String, bool)>,
}

impl App {
    /// Replaces what the session shows. Capitals come in red.
    pub fn print(&mut self, session: &str, text: &str) {
        self.desk.screens.insert(session.into(), text.into());
        let redrawn = Some(wire::Redrawn { session: Some(session.into()) });
        self.notify(SCREEN_CHANGED, wire::Notification { redrawn, ..Default::default() });
    }

    pub(super) fn screen(&mut self, request: &wire::GetScreen) -> reply::Body {
        self.desk.screens_fetched += 1;
        let status = match request.line_range {
            _ if !self.sessions.contains_key(request.session()) => NO_SESSION,
            Some(range) if range.screen_only() => 0,
            _ => MALFORMED,
        };
        let line = |text: &str| {
            let mut line = wire::Line { text: Some(text.into()), ..Default::default() };
            for c in text.chars() {
                // The second half of a wide character has no code point.
                for code_points in [None, Some(0)].into_iter().take(c.width().unwrap_or(1)) {
                    line.code_points_per_cell.push(wire::CellRun { code_points, repeats: Some(1) });
                    let foreground_index = c.is_uppercase().then_some(1);
                    let style =
                        wire::Style { foreground_index, repeats: Some(1), ..Default::default() };
                    line.styles.extend(request.include_styles().then_some(style));
                }
            }
            line
        };
        let text = self.desk.screens.get(request.session()).filter(|_| status == 0);
        let lines = text.into_iter().flat_map(|text| text.lines()).map(line).collect();
        reply::Body::GetScreen(wire::Screen { status: Some(status), lines })
    }

    pub(super) fn create_tab(&mut self, request: &wire::CreateTab) -> reply::Body {
        self.next_window = match &request.window {
            Some(id) => self.tabs.iter().map(|tab| tab.window.clone()).find(|window| window == id),
            None => Some(format!("window-{}", self.tabs.len())),
        };
        let session = self.next_window.is_some().then(|| self.make(None, &request.properties));
        reply::Body::CreateTab(wire::CreatedTab { session })
    }

    pub(super) fn split_pane(&mut self, request: &wire::SplitPane) -> reply::Body {
        let halved = Some(request.session()).filter(|id| self.sessions.contains_key(*id));
        let made =
            halved.map(|id| self.make(Some((id, request.direction() == 0)), &request.properties));
        reply::Body::SplitPane(wire::CreatedPanes { sessions: made.into_iter().collect() })
    }

    fn make(&mut self, split: Option<(&str, bool)>, properties: &[wire::Property]) -> String {
        let id = format!("NEW{}", self.sessions.len());
        let property = |key| {
            let found = properties.iter().find(|property| property.key() == key)?;
            serde_json::from_str::<String>(found.json()).ok()
        };
        let is_custom = property("Custom Directory").is_some_and(|value| value == "Yes");
        self.desk.paths.extend(
            property("Working Directory").filter(|_| is_custom).map(|path| (id.clone(), path)),
        );
        self.desk
            .splits
            .extend(split.map(|(halved, beside)| (id.clone(), (halved.into(), beside))));
        match split {
            Some((halved, _)) => self.split_by_api(halved, &id),
            None => self.open_tab(&id),
        }
        id
    }

    /// The argument is a template, and so is the name that it becomes.
    pub(super) fn invoke(&mut self, request: &wire::Invoke) -> reply::Body {
        let receiver = request.method.clone().unwrap_or_default().receiver().to_owned();
        let opening = match self.sessions.contains_key(&receiver) {
            true => "iterm2.set_name(name: \"",
            false => "iterm2.set_title(title: \"",
        };
        let argument =
            request.invocation().strip_prefix(opening).and_then(|it| it.strip_suffix("\")"));
        let name = argument.and_then(|it| evaluate(it, true)).and_then(|it| evaluate(&it, false));
        let error = name.is_none().then(|| wire::InvokeError { reason: Some("malformed".into()) });
        match name {
            Some(name) => drop(self.desk.names.insert(receiver, name)),
            None => self.offences.push(format!("more than text in {}", request.invocation())),
        }
        reply::Body::Invoke(wire::Invoked { error })
    }

    /// Adds titles, folders and processes to the variables that painting needs.
    pub(super) fn desk_variables(&self, request: &wire::Variables) -> wire::Values {
        let Desk { names, paths, pids, .. } = &self.desk;
        let known = |name: &str| match (name, request) {
            ("title", wire::Variables { tab: Some(id), .. })
            | ("titleOverride", wire::Variables { window: Some(id), .. }) => {
                Some(json!(names.get(id)?))
            }
            ("path", _) => Some(json!(paths.get(request.session())?)),
            ("pid", _) => Some(json!(pids.get(request.session())?)),
            _ => None,
        };
        let mut values = match request.session {
            Some(_) => self.variables(request),
            None => wire::Values { status: None, json: vec!["null".into(); request.get.len()] },
        };
        for (name, json) in request.get.iter().zip(&mut values.json) {
            known(name).inspect(|value| *json = value.to_string());
        }
        values
    }

    /// Panes that no request has made stand side by side.
    pub(super) fn tree(&self, sessions: &[String]) -> wire::Node {
        let roots: Vec<_> =
            sessions.iter().filter(|id| !self.desk.splits.contains_key(*id)).collect();
        let size = (SIZE.0 / roots.len().max(1) as i32, SIZE.1);
        node(true, roots.into_iter().map(|id| self.branch(id, sessions, size)))
    }

    /// The pane `id`, with those of `later` that were split off it.
    fn branch(&self, id: &str, later: &[String], (width, height): (i32, i32)) -> Child {
        for (index, other) in later.iter().enumerate() {
            if let Some(&(_, beside)) = self.desk.splits.get(other).filter(|split| split.0 == id) {
                let half = if beside { (width / 2, height) } else { (width, height / 2) };
                let halves = [id, other].map(|id| self.branch(id, &later[index + 1..], half));
                return Child::Node(node(beside, halves));
            }
        }
        let size = |width, height| Some(wire::Size { width: Some(width), height: Some(height) });
        Child::Session(wire::Summary {
            id: Some(id.into()),
            frame: Some(wire::Frame { size: size(width, height) }),
            grid_size: size(width / CELL.0, height / CELL.1),
            title: self.desk.names.get(id).cloned(),
        })
    }
}

fn node(side_by_side: bool, children: impl IntoIterator<Item = Child>) -> wire::Node {
    let links = children.into_iter().map(|child| wire::Link { child: Some(child) });
    wire::Node { side_by_side: Some(side_by_side), links: links.collect() }
}

/// The text of a template, or `None` if it holds an expression or would end its quotes.
fn evaluate(template: &str, is_quoted: bool) -> Option<String> {
    let (mut text, mut chars) = (String::new(), template.chars());
    while let Some(c) = chars.next() {
        text.push(match c {
            '\\' => chars.next().filter(|next| matches!(next, '\\' | '"'))?,
            '"' if is_quoted => return None,
            _ => c,
        });
    }
    Some(text)
}

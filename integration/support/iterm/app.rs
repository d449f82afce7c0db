//! The stand-in's windows, with their tabs, sessions and profiles.

mod desk;
mod session;

use std::collections::{BTreeMap, BTreeSet};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::time::Instant;

use prost::Message as _;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{Message, WebSocket};

use super::wire::focus::Change;
use super::wire::{self, reply, request};
use session::{Profile, Session, stock_profile};

const WINDOW: &str = "pty-window";
const PROMPT: i32 = 3;
const LAYOUT: i32 = 8;
const FOCUS: i32 = 9;
const NO_SESSION: i32 = 1;
const MALFORMED: i32 = 2;

pub struct App {
    pub protocol: &'static str,
    pub sessions: BTreeMap<String, Session>,
    pub hung: bool,
    /// What would have annoyed or endangered a real user.
    pub offences: Vec<String>,
    pub last_write: Instant,
    pub writes: usize,
    pub connections_made: usize,
    pub desk: desk::Desk,
    tabs: Vec<Tab>,
    /// Where the next tab opens, if not in the first window.
    pub next_window: Option<String>,
    selected: usize,
    is_in_front: bool,
    connections: BTreeMap<usize, Connection>,
}

struct Tab {
    window: String,
    sessions: Vec<String>,
    active: String,
    /// Under `tmux -CC`: the session in which the client runs, which also names the connection.
    gateway: Option<String>,
}

struct Connection {
    socket: WebSocket<UnixStream>,
    subscriptions: BTreeSet<i32>,
}

impl App {
    pub(super) fn new() -> Self {
        Self {
            protocol: "1.11",
            sessions: BTreeMap::new(),
            hung: false,
            offences: Vec::new(),
            last_write: Instant::now(),
            writes: 0,
            connections_made: 0,
            desk: desk::Desk::default(),
            tabs: Vec::new(),
            next_window: None,
            selected: 0,
            is_in_front: false,
            connections: BTreeMap::new(),
        }
    }

    /// The colour of the tab that holds `session`: that of its active pane, in both appearances.
    pub fn tab_color(&self, session: &str) -> String {
        let profile = &self.sessions[&self.tabs[self.tab_of(session)].active].profile;
        let [light, dark] = [" (Light)", " (Dark)"].map(|appearance| {
            let value = |key| profile.get(&format!("{key}{appearance}")).or(profile.get(key));
            let color =
                value("Tab Color").filter(|_| value("Use Tab Color") == Some(&json!(true)))?;
            let byte =
                |name| format!("{:02x}", (color[name].as_f64().unwrap() * 255.0).round() as u8);
            Some(["Red Component", "Green Component", "Blue Component"].map(byte).concat())
        });
        if light == dark {
            light.unwrap_or_default()
        } else {
            format!("{light:?} in light, {dark:?} in dark")
        }
    }

    /// The user brings a session to the front.
    pub fn look_at(&mut self, session: &str) {
        self.selected = self.tab_of(session);
        self.tabs[self.selected].active = session.into();
        self.is_in_front = true;
        self.announce_focus();
    }

    pub fn in_front(&self) -> Option<String> {
        self.is_in_front.then(|| self.tabs[self.selected].active.clone())
    }

    pub fn set_variable(&mut self, session: &str, name: &'static str, value: impl Into<Value>) {
        self.sessions.get_mut(session).unwrap().variables.insert(name, value.into());
    }

    /// Opens a tab for a pane of the `tmux -CC` client that runs in `gateway`.
    pub fn open_tmux_pane(&mut self, session: &str, gateway: &str, pane: &str) {
        self.open(session, None, stock_profile());
        self.tabs.last_mut().unwrap().gateway = Some(gateway.into());
        self.sessions.get_mut(session).unwrap().variables =
            [("tmuxWindowPane", json!(pane[1..].parse::<u32>().unwrap()))].into();
        self.announce_layout();
    }

    /// What shell integration reports: a command's start, or its exit status.
    pub fn prompt(&mut self, session: &str, change: Result<&str, i32>) {
        let prompt = Some(wire::PromptChange {
            session: Some(session.into()),
            command_start: change
                .ok()
                .map(|command| wire::CommandStart { command: Some(command.into()) }),
            command_end: change.err().map(|status| wire::Status { status: Some(status) }),
        });
        self.notify(PROMPT, wire::Notification { prompt, ..Default::default() });
    }

    pub fn reset_looks(&mut self) {
        self.sessions.values_mut().for_each(|session| session.profile = stock_profile());
    }

    pub(super) fn open_tab(&mut self, id: &str) {
        self.open(id, None, stock_profile());
    }

    /// The user splits `original`, or duplicates its tab. Either copies its whole profile.
    pub fn copy(&mut self, original: &str, id: &str, is_split: bool) {
        self.open(id, is_split.then_some(original), self.sessions[original].profile.clone());
    }

    /// A split made through the API has the stock profile, with the tab's colour.
    pub fn split_by_api(&mut self, beside: &str, id: &str) {
        let mut profile = self.sessions[&self.tabs[self.tab_of(beside)].active].profile.clone();
        profile.retain(|key, _| key.contains("Tab Color"));
        profile.extend(stock_profile());
        self.open(id, Some(beside), profile);
    }

    pub fn session(&mut self, id: &str) -> &mut Session {
        self.sessions.get_mut(id).unwrap()
    }

    fn open(&mut self, id: &str, beside: Option<&str>, profile: Profile) {
        match beside.map(|beside| self.tab_of(beside)) {
            Some(index) => {
                let tab = &mut self.tabs[index];
                tab.sessions.push(id.into());
                tab.active = id.into();
            }
            None => {
                let window = self.next_window.take().unwrap_or(WINDOW.into());
                let sessions = vec![id.into()];
                self.tabs.push(Tab { window, sessions, active: id.into(), gateway: None })
            }
        }
        self.sessions.insert(id.into(), Session::new(id, profile));
        self.announce_layout();
        self.announce_focus();
    }

    pub(super) fn connect(&mut self, socket: WebSocket<UnixStream>) -> usize {
        self.connections_made += 1;
        self.connections
            .insert(self.connections_made, Connection { socket, subscriptions: BTreeSet::new() });
        self.connections_made
    }

    pub(super) fn drop_connections(&mut self) {
        for connection in std::mem::take(&mut self.connections).values() {
            let _ = connection.socket.get_ref().shutdown(Shutdown::Both);
        }
    }

    pub(super) fn answer(&mut self, connection: usize, request: wire::Request) {
        if !self.connections.contains_key(&connection) {
            return;
        }
        let status = |status| wire::Status { status: Some(status) };
        let body = match request.body {
            Some(request::Body::Subscribe(request)) => {
                reply::Body::Subscribe(status(self.subscribe(connection, request)))
            }
            Some(request::Body::SetProfile(request)) => {
                reply::Body::SetProfile(status(self.set_profile(request)))
            }
            Some(request::Body::ListSessions(_)) => reply::Body::ListSessions(self.layout()),
            Some(request::Body::GetProfile(request)) => {
                reply::Body::GetProfile(self.profile(&request))
            }
            Some(request::Body::Inject(request)) => reply::Body::Inject(self.inject(&request)),
            Some(request::Body::SendText(request)) => {
                reply::Body::SendText(status(self.send_text(&request)))
            }
            Some(request::Body::Activate(request)) => {
                reply::Body::Activate(status(self.activate(&request)))
            }
            Some(request::Body::Variables(request)) => {
                reply::Body::Variables(self.desk_variables(&request))
            }
            Some(request::Body::Focus(_)) => {
                reply::Body::Focus(wire::FocusReport { changes: self.focus() })
            }
            Some(request::Body::Tmux(_)) => reply::Body::Tmux(self.tmux_connections()),
            Some(request::Body::GetScreen(request)) => self.screen(&request),
            Some(request::Body::CreateTab(request)) => self.create_tab(&request),
            Some(request::Body::SplitPane(request)) => self.split_pane(&request),
            Some(request::Body::Invoke(request)) => self.invoke(&request),
            None => reply::Body::Error("unknown request".into()),
        };
        self.connections.get_mut(&connection).unwrap().send(request.id, body);
    }

    fn subscribe(&mut self, connection: usize, request: wire::Subscribe) -> i32 {
        const ALREADY: i32 = 4;
        if matches!(request.kind(), 4 | 13) {
            self.offences.push("a subscription reached an assertion".into());
        }
        match request.subscribe {
            None => MALFORMED,
            Some(_)
                if self
                    .connections
                    .get_mut(&connection)
                    .unwrap()
                    .subscriptions
                    .insert(request.kind()) =>
            {
                0
            }
            Some(_) => ALREADY,
        }
    }

    /// One unknown key or wrong type rejects the whole request.
    fn set_profile(&mut self, request: wire::SetProfile) -> i32 {
        let Some(session) = self.sessions.get_mut(request.session()) else { return NO_SESSION };
        let mut profile = session.profile.clone();
        for property in &request.properties {
            let value: Value = serde_json::from_str(property.json()).unwrap_or_default();
            let is_valid =
                match property.key().trim_end_matches(" (Light)").trim_end_matches(" (Dark)") {
                    "Tab Color" => {
                        value["Red Component"].is_number()
                            && matches!(value["Color Space"].as_str(), Some("sRGB" | "P3"))
                    }
                    "Use Tab Color" | "Allow Title Setting" => value.is_boolean(),
                    "Badge Text" | "Name" => value.is_string(),
                    "Title Components" => value.is_u64(),
                    _ => false,
                };
            if !is_valid {
                self.offences.push(format!("refused {property:?}"));
                return MALFORMED;
            }
            profile.insert(property.key().into(), value);
        }
        session.set_profile(profile);
        (self.last_write, self.writes) = (Instant::now(), self.writes + 1);
        0
    }

    fn profile(&self, request: &wire::GetProfile) -> wire::Profile {
        let Some(session) = self.sessions.get(request.session()) else {
            return wire::Profile { status: Some(NO_SESSION), properties: Vec::new() };
        };
        let profile = session.reported_profile();
        let asked =
            profile.iter().filter(|(key, _)| request.keys.is_empty() || request.keys.contains(key));
        let properties = asked.map(|(key, value)| wire::Property {
            key: Some(key.clone()),
            json: Some(value.to_string()),
        });
        wire::Profile { status: None, properties: properties.collect() }
    }

    fn inject(&mut self, request: &wire::Inject) -> wire::Statuses {
        let data = String::from_utf8_lossy(request.data());
        let is_one_sequence = |part: &str| {
            let body = part.strip_prefix("\x1b]").and_then(|part| part.strip_suffix('\x07'));
            body.is_some_and(|body| !body.contains(char::is_control))
        };
        if !data.split_inclusive('\x07').all(is_one_sequence) {
            self.offences.push(format!("injected more than whole sequences: {data:?}"));
        }
        if data.contains("RequestAttention=yes") {
            self.offences.push("the Dock icon bounces until iTerm2 is activated".into());
        }
        let into = |id| {
            let Some(session) = self.sessions.get_mut(id) else { return NO_SESSION };
            session.injected += &data;
            session.receive(&data);
            0
        };
        wire::Statuses { status: request.sessions.iter().map(into).collect() }
    }

    fn send_text(&mut self, request: &wire::SendText) -> i32 {
        if !request.suppress_broadcast() {
            self.offences.push("typed text may be broadcast to other sessions".into());
        }
        let Some(session) = self.sessions.get_mut(request.session()) else { return NO_SESSION };
        session.typed += request.text();
        0
    }

    fn activate(&mut self, request: &wire::Activate) -> i32 {
        if !self.sessions.contains_key(request.session()) {
            return NO_SESSION;
        }
        if request.raise_window() && request.select_tab() && request.select_session() {
            self.look_at(request.session());
        }
        0
    }

    fn variables(&self, request: &wire::Variables) -> wire::Values {
        let Some(session) = self.sessions.get(request.session()) else {
            return wire::Values { status: Some(NO_SESSION), json: Vec::new() };
        };
        let value = |name: &String| json!(session.variables.get(name.as_str())).to_string();
        wire::Values { status: None, json: request.get.iter().map(value).collect() }
    }

    fn layout(&self) -> wire::Layout {
        let mut windows: Vec<wire::Window> = Vec::new();
        for (index, tab) in self.tabs.iter().enumerate() {
            if windows.iter().all(|window| window.id() != tab.window) {
                windows.push(wire::Window { id: Some(tab.window.clone()), tabs: Vec::new() });
            }
            let window = windows.iter_mut().find(|window| window.id() == tab.window).unwrap();
            window.tabs.push(wire::Tab {
                id: Some(index.to_string()),
                root: Some(self.tree(&tab.sessions)),
                tmux_connection_id: tab.gateway.clone(),
                minimized: Vec::new(),
            });
        }
        wire::Layout { windows, buried: Vec::new() }
    }

    /// Each tab's window and sessions.
    pub fn arrangement(&self) -> Vec<(String, Vec<String>)> {
        self.tabs.iter().map(|tab| (tab.window.clone(), tab.sessions.clone())).collect()
    }

    /// As when it starts without restoring its windows.
    pub fn close_all_but(&mut self, session: &str) {
        self.tabs.retain(|tab| tab.sessions == [session]);
        self.sessions.retain(|id, _| id == session);
        self.selected = 0;
    }

    fn focus(&self) -> Vec<wire::Focus> {
        let window = wire::WindowFocus {
            status: Some(i32::from(!self.is_in_front)),
            id: Some(self.tabs.get(self.selected).map_or(WINDOW, |tab| &tab.window).into()),
        };
        let sessions = self.tabs.iter().map(|tab| Change::ActiveSession(tab.active.clone()));
        let rest = [
            Change::SelectedTab(self.selected.to_string()),
            Change::Window(window),
            Change::AppActive(self.is_in_front),
        ];
        sessions.chain(rest).map(|change| wire::Focus { change: Some(change) }).collect()
    }

    fn tmux_connections(&self) -> wire::TmuxReport {
        let gateways = self.tabs.iter().filter_map(|tab| tab.gateway.clone());
        let connections = gateways.map(|id| wire::TmuxConnection {
            connection_id: Some(id.clone()),
            owning_session_id: Some(id),
        });
        wire::TmuxReport {
            list_connections: Some(wire::TmuxConnections { connections: connections.collect() }),
        }
    }

    fn announce_layout(&mut self) {
        let layout = Some(wire::LayoutChange { layout: Some(self.layout()) });
        self.notify(LAYOUT, wire::Notification { layout, ..Default::default() });
    }

    fn announce_focus(&mut self) {
        for focus in self.focus() {
            self.notify(FOCUS, wire::Notification { focus: Some(focus), ..Default::default() });
        }
    }

    fn notify(&mut self, kind: i32, notification: wire::Notification) {
        for connection in self
            .connections
            .values_mut()
            .filter(|connection| connection.subscriptions.contains(&kind))
        {
            connection.send(None, reply::Body::Notification(notification.clone()));
        }
    }

    fn tab_of(&self, session: &str) -> usize {
        self.tabs.iter().position(|tab| tab.sessions.iter().any(|id| id == session)).unwrap()
    }
}

impl Connection {
    fn send(&mut self, id: Option<i64>, body: reply::Body) {
        let _ =
            self.socket.send(Message::binary(wire::Reply { id, body: Some(body) }.encode_to_vec()));
    }
}

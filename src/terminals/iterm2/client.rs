//! Requests and replies over one connection.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use prost::Message as _;
use serde_json::Value;
use tokio::net::UnixStream;
use tokio::sync::oneshot;
use tokio::task::AbortHandle;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;

use super::contents;
use super::layout::Layout;
use super::look::Properties;
use super::wire::{self, reply, request};
use crate::terminals::screen::Screen;

/// iTerm2 drops what it cannot parse without a reply, and answers pings even while it hangs.
pub(super) const REPLY_DEADLINE: Duration = Duration::from_millis(2500);
const PROMPT_CHANGED: i32 = 3;
const COMMAND_START_AND_END: [i32; 2] = [2, 3];
const SESSION_ENDED: i32 = 7;
const LAYOUT_CHANGED: i32 = 8;
const FOCUS_CHANGED: i32 = 9;

/// What a shell with iTerm2's shell integration has done.
pub enum Prompt {
    Started(String),
    Ended(i32),
    SessionEnded,
}

/// Part of a session's profile as iTerm2 sent it, which is quicker to compare than to parse.
#[derive(Clone, PartialEq)]
pub(super) struct Profile(Vec<wire::Property>);

impl Profile {
    fn request(session: &str, keys: &[&str]) -> request::Body {
        let keys = keys.iter().map(|&key| key.to_owned()).collect();
        request::Body::GetProfile(wire::GetProfile { session: Some(session.into()), keys })
    }

    fn from_reply(reply: Option<reply::Body>) -> Option<Self> {
        match reply {
            Some(reply::Body::GetProfile(it)) if it.status() == 0 => Some(Self(it.properties)),
            _ => None,
        }
    }

    /// Those that have a value.
    pub fn properties(&self) -> Properties {
        let parsed = |property: &wire::Property| {
            let value: Value = serde_json::from_str(property.json()).ok()?;
            (!value.is_null()).then_some((property.key.clone()?, value))
        };
        self.0.iter().filter_map(parsed).collect()
    }
}

/// Called when the layout, the focus or a prompt changes, and when the connection closes.
pub type OnChange = Arc<dyn Fn() + Send + Sync>;
type Socket = WebSocketStream<UnixStream>;

#[derive(Default)]
struct Shared {
    awaited: HashMap<i64, oneshot::Sender<Option<reply::Body>>>,
    layout: Layout,
    prompts: Vec<(String, Prompt)>,
    redrawn: BTreeSet<String>,
    is_closed: bool,
}

/// An error from any request means that the connection is no good. A session that iTerm2 does
/// not know is an ordinary answer.
pub struct Client {
    sink: tokio::sync::Mutex<SplitSink<Socket, Message>>,
    shared: Arc<Mutex<Shared>>,
    next_id: AtomicI64,
    reader: AbortHandle,
    pub has_tab_status: bool,
}

impl Client {
    pub(super) fn new(socket: Socket, has_tab_status: bool, on_change: OnChange) -> Self {
        let (sink, stream) = socket.split();
        let shared = Arc::<Mutex<Shared>>::default();
        let reader = tokio::spawn(read(stream, Arc::clone(&shared), on_change)).abort_handle();
        Self { sink: sink.into(), shared, next_id: AtomicI64::new(1), reader, has_tab_status }
    }

    pub fn is_closed(&self) -> bool {
        self.shared.lock().is_closed
    }

    /// The windows, tabs and focus, kept current once `subscribe` and `refresh` have run.
    pub fn layout<R>(&self, look: impl FnOnce(&Layout) -> R) -> R {
        look(&self.shared.lock().layout)
    }

    pub async fn subscribe(&self) -> Result<()> {
        let global = |kind| wire::Subscribe {
            subscribe: Some(true),
            kind: Some(kind),
            ..Default::default()
        };
        let prompt_monitor = Some(wire::PromptModes { modes: COMMAND_START_AND_END.into() });
        let prompts = wire::Subscribe {
            session: Some("all".into()),
            prompt_monitor,
            ..global(PROMPT_CHANGED)
        };
        for subscribe in
            [global(SESSION_ENDED), global(LAYOUT_CHANGED), global(FOCUS_CHANGED), prompts]
        {
            self.call(request::Body::Subscribe(subscribe)).await?;
        }
        Ok(())
    }

    /// Asks for the layout and the focus, which also shows that iTerm2 is serving.
    pub async fn refresh(&self) -> Result<()> {
        self.refresh_with_profiles([], &[]).await.map(drop)
    }

    /// [`Self::refresh`] and [`Self::profiles`] in one exchange.
    pub(super) async fn refresh_with_profiles<'a>(
        &self,
        sessions: impl IntoIterator<Item = &'a String>,
        keys: &[&str],
    ) -> Result<Vec<Option<Profile>>> {
        const REFRESH: [request::Body; 2] =
            [request::Body::ListSessions(wire::Empty {}), request::Body::Focus(wire::Empty {})];
        let requests = sessions.into_iter().map(|session| Profile::request(session, keys));
        let replies = self.call_all(REFRESH.into_iter().chain(requests).collect()).await?;
        Ok(replies.into_iter().skip(REFRESH.len()).map(Profile::from_reply).collect())
    }

    /// For each session, its reply to a request for `keys`, or `None` if it is unknown.
    pub(super) async fn profiles<'a>(
        &self,
        sessions: impl IntoIterator<Item = &'a String>,
        keys: &[&str],
    ) -> Result<Vec<Option<Profile>>> {
        let requests = sessions.into_iter().map(|session| Profile::request(session, keys));
        Ok(self.call_all(requests.collect()).await?.into_iter().map(Profile::from_reply).collect())
    }

    /// Changes this session's copy of its profile, and returns whether iTerm2 took it.
    pub(super) async fn set_profile(&self, session: &str, properties: &Properties) -> Result<bool> {
        let property = |(key, value): (&String, &Value)| wire::Property {
            key: Some(key.clone()),
            json: Some(value.to_string()),
        };
        let properties = properties.iter().map(property).collect();
        let request = wire::SetProfile { session: Some(session.into()), properties };
        let reply = self.call(request::Body::SetProfile(request)).await?;
        Ok(matches!(reply, Some(reply::Body::SetProfile(reply)) if reply.status() == 0))
    }

    /// `sequences` must be whole: each request is parsed apart from the session's own output.
    pub async fn inject(&self, session: &str, sequences: &str) -> Result<()> {
        let request = wire::Inject { sessions: vec![session.into()], data: Some(sequences.into()) };
        self.call(request::Body::Inject(request)).await.map(drop)
    }

    /// Types into this session alone, and returns whether it exists.
    pub async fn send_text(&self, session: &str, text: String) -> Result<bool> {
        let request = wire::SendText {
            session: Some(session.into()),
            text: Some(text),
            suppress_broadcast: Some(true),
        };
        let reply = self.call(request::Body::SendText(request)).await?;
        Ok(matches!(reply, Some(reply::Body::SendText(reply)) if reply.status() == 0))
    }

    /// Brings the session to the front, and returns whether it exists.
    pub async fn activate(&self, session: &str) -> Result<bool> {
        let request = wire::Activate {
            session: Some(session.into()),
            raise_window: Some(true),
            select_tab: Some(true),
            select_session: Some(true),
            app: Some(wire::ActivateApp {
                raise_all_windows: Some(false),
                ignoring_other_apps: Some(true),
            }),
        };
        let reply = self.call(request::Body::Activate(request)).await?;
        Ok(matches!(reply, Some(reply::Body::Activate(reply)) if reply.status() == 0))
    }

    /// Null for each that is not set.
    pub async fn variables<const N: usize>(
        &self,
        session: &str,
        names: [&str; N],
    ) -> Result<[Value; N]> {
        let request = wire::Variables {
            session: Some(session.into()),
            get: names.map(str::to_owned).into(),
            ..Default::default()
        };
        let json = match self.call(request::Body::Variables(request)).await? {
            Some(reply::Body::Variables(values)) => values.json,
            _ => Vec::new(),
        };
        Ok(std::array::from_fn(|index| {
            json.get(index).and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
        }))
    }

    /// `None` for an unknown session.
    pub async fn screen(&self, session: &str) -> Result<Option<Screen>> {
        let request = wire::GetScreen {
            session: Some(session.into()),
            line_range: Some(wire::LineRange { screen_only: Some(true) }),
            include_styles: Some(true),
        };
        Ok(match self.call(request::Body::GetScreen(request)).await? {
            Some(reply::Body::GetScreen(reply)) if reply.status() == 0 => {
                Some(contents::screen(&reply.lines))
            }
            _ => None,
        })
    }

    /// Every session's title.
    pub async fn titles(&self) -> Result<Vec<(String, String)>> {
        let sessions = self.layout(Layout::sessions);
        let names =
            try_join_all(sessions.iter().map(|session| self.variables(session, ["name"]))).await?;
        Ok(sessions
            .into_iter()
            .zip(names)
            .map(|(session, [name])| (session, name.as_str().unwrap_or_default().into()))
            .collect())
    }

    /// For each `tmux -CC` connection, the session in which its client runs.
    pub(super) async fn tmux_gateways(&self) -> Result<BTreeMap<String, String>> {
        let request = wire::TmuxQuery { list_connections: Some(wire::Empty {}) };
        let Some(reply::Body::Tmux(report)) = self.call(request::Body::Tmux(request)).await? else {
            return Ok(BTreeMap::new());
        };
        let connections = report.list_connections.unwrap_or_default().connections.into_iter();
        Ok(connections
            .filter_map(|connection| connection.connection_id.zip(connection.owning_session_id))
            .collect())
    }

    /// What shells have done since the last call, by session.
    pub fn take_prompts(&self) -> Vec<(String, Prompt)> {
        std::mem::take(&mut self.shared.lock().prompts)
    }

    /// The sessions whose screens have changed since the last call, if that was subscribed to.
    pub(super) fn take_redrawn(&self) -> BTreeSet<String> {
        std::mem::take(&mut self.shared.lock().redrawn)
    }

    pub(super) async fn call(&self, body: request::Body) -> Result<Option<reply::Body>> {
        Ok(self.call_all(vec![body]).await?.pop().flatten())
    }

    /// Sends the requests in one write, which wakes iTerm2 only once.
    async fn call_all(&self, bodies: Vec<request::Body>) -> Result<Vec<Option<reply::Body>>> {
        let exchange = async {
            let (mut sink, mut awaited) = (self.sink.lock().await, Vec::new());
            for body in bodies {
                let id = self.next_id.fetch_add(1, Ordering::Relaxed);
                awaited.push(self.await_reply(id)?);
                let request = wire::Request { id: Some(id), body: Some(body) };
                sink.feed(Message::binary(request.encode_to_vec())).await?;
            }
            sink.flush().await?;
            drop(sink);
            let mut replies = Vec::new();
            for reply in awaited {
                replies.push(reply.await.ok().context("the connection closed")?);
            }
            Ok(replies)
        };
        tokio::time::timeout(REPLY_DEADLINE, exchange).await.ok().context("a request timed out")?
    }

    fn await_reply(&self, id: i64) -> Result<oneshot::Receiver<Option<reply::Body>>> {
        let (mut shared, (sender, reply)) = (self.shared.lock(), oneshot::channel());
        ensure!(!shared.is_closed, "the connection closed");
        shared.awaited.insert(id, sender);
        Ok(reply)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

/// Layout and focus are taken up here, replies included, so that they apply in iTerm2's order.
async fn read(mut stream: SplitStream<Socket>, shared: Arc<Mutex<Shared>>, on_change: OnChange) {
    while let Some(Ok(message)) = stream.next().await {
        let Message::Binary(bytes) = message else { continue };
        let Ok(wire::Reply { id, body }) = wire::Reply::decode(bytes) else { continue };
        let mut shared = shared.lock();
        match &body {
            Some(reply::Body::ListSessions(layout)) => shared.layout.set_tree(layout),
            Some(reply::Body::Focus(report)) => shared.layout.set_focus(&report.changes),
            Some(reply::Body::Notification(notification)) => {
                shared.redrawn.extend(notification.redrawn.iter().map(|it| it.session().into()));
                shared.layout.take_in(notification);
                shared.prompts.extend(prompt(notification));
                on_change();
            }
            _ => {}
        }
        if let Some(caller) = id.and_then(|id| shared.awaited.remove(&id)) {
            let _ = caller.send(body);
        }
    }
    let mut shared = shared.lock();
    shared.is_closed = true;
    shared.awaited.clear();
    on_change();
}

fn prompt(notification: &wire::Notification) -> Option<(String, Prompt)> {
    if let Some(ended) = &notification.ended {
        return Some((ended.session().into(), Prompt::SessionEnded));
    }
    let change = notification.prompt.as_ref()?;
    let started =
        change.command_start.as_ref().map(|start| Prompt::Started(start.command().into()));
    Some((
        change.session().into(),
        started.or(change.command_end.map(|end| Prompt::Ended(end.status())))?,
    ))
}

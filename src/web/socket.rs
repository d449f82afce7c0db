//! One page's websocket. A page that falls behind skips to the latest, and one that stops reading
//! is dropped, so nothing is ever queued for it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{Message, Utf8Bytes, WebSocket, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;

use super::refusal::Refusal;
use super::shared::Shared;
use super::wire;

const MAX_PAGES: usize = 32;
const MAX_MESSAGE_BYTES: usize = 1024;
const SEND_DEADLINE: Duration = Duration::from_secs(10);
const TICK_INTERVAL: Duration = Duration::from_secs(10);

/// The only message that a page sends.
#[derive(Deserialize)]
struct PageRequest {
    screens: bool,
}

pub async fn open(
    State(shared): State<Arc<Shared>>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Refusal> {
    if shared.page_counts.borrow().pages >= MAX_PAGES {
        return Err(Refusal::new(
            StatusCode::TOO_MANY_REQUESTS,
            format!("{MAX_PAGES} pages are open already"),
        ));
    }
    let page = Page::join(shared);
    let upgrade = upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES);
    Ok(upgrade
        .read_buffer_size(MAX_MESSAGE_BYTES)
        .on_upgrade(async |socket| _ = page.serve(socket).await))
}

/// It is counted among the open pages until it is dropped.
struct Page {
    shared: Arc<Shared>,
    is_viewer: bool,
}

impl Page {
    fn join(shared: Arc<Shared>) -> Self {
        shared.page_counts.send_modify(|page_counts| page_counts.pages += 1);
        Self { shared, is_viewer: false }
    }

    fn set_viewer(&mut self, is_viewer: bool) {
        let was_viewer = std::mem::replace(&mut self.is_viewer, is_viewer);
        self.shared.page_counts.send_if_modified(|page_counts| {
            page_counts.viewers =
                page_counts.viewers + usize::from(is_viewer) - usize::from(was_viewer);
            is_viewer != was_viewer
        });
    }

    /// Returns when the page has gone.
    async fn serve(mut self, mut socket: WebSocket) -> Option<()> {
        let (mut board, mut layout) =
            (self.shared.board.subscribe(), self.shared.layout.subscribe());
        let mut screens = self.shared.screens.subscribe();
        board.mark_changed();
        layout.mark_changed();
        screens.mark_changed();
        let mut sent = BTreeMap::<String, Utf8Bytes>::new();
        let mut tick = tokio::time::interval(TICK_INTERVAL);
        tick.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            let message = tokio::select! {
                biased;
                _ = board.changed() => board.borrow_and_update().clone(),
                _ = tick.tick() => wire::tick(),
                _ = layout.changed() => layout.borrow_and_update().clone(),
                received = socket.recv() => {
                    if let Message::Text(text) = received?.ok()? {
                        self.set_viewer(serde_json::from_str::<PageRequest>(&text).ok()?.screens);
                        // The page may have discarded screens while it showed another view.
                        sent.clear();
                        screens.mark_changed();
                    }
                    continue;
                }
                // One at a time, so that a change of state never waits behind forty screens.
                _ = screens.changed(), if self.is_viewer => {
                    let Some(screen) = next_unsent(&screens.borrow_and_update(), &mut sent) else { continue };
                    screens.mark_changed();
                    screen
                }
            };
            if !message.is_empty() {
                tokio::time::timeout(SEND_DEADLINE, socket.send(Message::Text(message)))
                    .await
                    .ok()?
                    .ok()?;
            }
        }
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        self.set_viewer(false);
        self.shared.page_counts.send_modify(|page_counts| page_counts.pages -= 1);
    }
}

fn next_unsent(
    latest: &BTreeMap<String, Utf8Bytes>,
    sent: &mut BTreeMap<String, Utf8Bytes>,
) -> Option<Utf8Bytes> {
    sent.retain(|key, _| latest.contains_key(key));
    let (key, screen) = latest.iter().find(|(key, screen)| sent.get(*key) != Some(screen))?;
    sent.insert(key.clone(), screen.clone());
    Some(screen.clone())
}

//! Keeps the message that lists the sessions and the notifications current, while a page is open.

use std::cmp::Reverse;
use std::time::Duration;

use axum::extract::ws::Utf8Bytes;
use chrono::Utc;

use super::hub::{self, Hub};
use super::wire;

/// Timers stop while the machine sleeps, so a long wait is made of short ones.
const LONGEST_SLEEP: Duration = Duration::from_secs(10);

/// Returns when the daemon ends.
pub async fn keep_current(hub: &Hub) {
    let mut feeds = hub.feeds.clone();
    let mut audience = hub.audience.subscribe();
    let mut inbox_revision = 0;
    loop {
        if audience.borrow_and_update().pages == 0 {
            // The next page must not be sent an old board first.
            hub.board.send_replace(Utf8Bytes::default());
            let _ = audience.changed().await;
            continue;
        }
        let sleep = publish(hub, inbox_revision);
        let changed = tokio::select! {
            changed = feeds.views.changed() => changed,
            changed = feeds.settings.changed() => changed,
            changed = feeds.timeline.changed() => changed,
            changed = feeds.inbox_changes.changed() => changed.map(|()| inbox_revision += 1),
            changed = audience.changed() => changed,
            () = tokio::time::sleep(sleep.unwrap_or_default()), if sleep.is_some() => Ok(()),
        };
        if changed.is_err() {
            return;
        }
    }
}

/// Returns how long it is until a notification expires.
fn publish(hub: &Hub, inbox_revision: u64) -> Option<Duration> {
    let now = Utc::now();
    let settings = hub.feeds.settings.borrow().dashboard.clone();
    let lanes = hub.feeds.timeline.borrow().lanes();
    let notices = lanes.iter().filter_map(|lane| Some((&**lane, lane.notice.as_ref()?)));
    let mut notices: Vec<_> = notices.filter(|(_, it)| it.is_listed(&settings, now)).collect();
    notices.sort_by_key(|(_, notice)| Reverse(notice.status.since));
    let is_disabled = hub.feeds.daemon.is_disabled();
    let board =
        wire::board(&hub.sessions(), &notices, is_disabled, inbox_revision, &hub.feeds.paths);
    hub::publish(&hub.board, board);
    let next_expiry = notices.iter().filter_map(|(_, notice)| notice.expiry(&settings)).min()?;
    Some((next_expiry - now).to_std().unwrap_or_default().min(LONGEST_SLEEP))
}

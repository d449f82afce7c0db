//! Keeps the message that lists the sessions and the notifications current, while a page is open.

use std::cmp::Reverse;
use std::time::Duration;

use axum::extract::ws::Utf8Bytes;
use chrono::Utc;

use super::shared::{self, Shared};
use super::wire;

/// Timers stop while the machine sleeps, so a long wait is made of short ones.
const LONGEST_SLEEP: Duration = Duration::from_secs(10);

/// Returns when the daemon ends.
pub async fn keep_current(shared: &Shared) {
    let mut inputs = shared.inputs.clone();
    let mut page_counts = shared.page_counts.subscribe();
    let mut inbox_revision = 0;
    loop {
        if page_counts.borrow_and_update().pages == 0 {
            // The next page must not be sent an old board first.
            shared.board.send_replace(Utf8Bytes::default());
            let _ = page_counts.changed().await;
            continue;
        }
        let sleep = publish(shared, inbox_revision);
        let changed = tokio::select! {
            changed = inputs.views.changed() => changed,
            changed = inputs.settings.changed() => changed,
            changed = inputs.timeline.changed() => changed,
            changed = inputs.inbox_changes.changed() => changed.map(|()| inbox_revision += 1),
            changed = page_counts.changed() => changed,
            () = tokio::time::sleep(sleep.unwrap_or_default()), if sleep.is_some() => Ok(()),
        };
        if changed.is_err() {
            return;
        }
    }
}

/// Returns how long it is until a notification expires.
fn publish(shared: &Shared, inbox_revision: u64) -> Option<Duration> {
    let now = Utc::now();
    let settings = shared.inputs.settings.borrow().dashboard.clone();
    let lanes = shared.inputs.timeline.borrow().lanes();
    let notices = lanes.iter().filter_map(|lane| Some((&**lane, lane.notice.as_ref()?)));
    let mut notices: Vec<_> = notices.filter(|(_, it)| it.is_listed(&settings, now)).collect();
    notices.sort_by_key(|(_, notice)| Reverse(notice.status.since));
    let is_disabled = shared.inputs.daemon.is_disabled();
    let board = wire::board(
        &shared.sessions(),
        &notices,
        is_disabled,
        inbox_revision,
        &shared.inputs.paths,
    );
    shared::publish(&shared.board, board);
    let next_expiry = notices.iter().filter_map(|(_, notice)| notice.expiry(&settings)).min()?;
    Some((next_expiry - now).to_std().unwrap_or_default().min(LONGEST_SLEEP))
}

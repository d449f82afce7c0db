//! Keeps the message that lists the sessions and the notifications current.

use std::time::Duration;

use chrono::Utc;

use super::hub::{self, Hub};
use super::wire;

/// Timers stop while the machine sleeps, so a deadline is approached in steps.
const LONGEST_SLEEP: Duration = Duration::from_secs(10);

/// Returns when the daemon ends.
pub async fn keep_current(hub: &Hub) {
    let (mut views, mut settings) = (hub.feeds.views.clone(), hub.feeds.settings.clone());
    loop {
        let (now, sessions) = (Utc::now(), hub.sessions());
        let next_expiry = {
            let mut notices = hub.notices.lock();
            let next_expiry = notices.update(&sessions, &settings.borrow().dashboard, now);
            hub::publish(&hub.board, wire::board(&sessions, &notices, &hub.feeds.paths));
            next_expiry
        };
        let sleep =
            next_expiry.map(|at| (at - now).to_std().unwrap_or_default().min(LONGEST_SLEEP));
        tokio::select! {
            changed = views.changed() => if changed.is_err() { return },
            changed = settings.changed() => if changed.is_err() { return },
            () = hub.notice_dismissed.notified() => {}
            () = tokio::time::sleep(sleep.unwrap_or_default()), if sleep.is_some() => {}
        }
    }
}

//! Notices on tmux's status line, where a message replaces the one before.

use std::cmp::Reverse;
use std::time::Instant;

use parking_lot::Mutex;

use super::Notice;
use crate::domain::ServerId;
use crate::terminals::tmux::{MESSAGE_SHOWN_FOR, Server};

#[derive(Default)]
pub struct TmuxMessages {
    /// Those that may still be on show.
    recent: Mutex<Vec<(Instant, Notice)>>,
    /// Held while a message is sent, so that an earlier one cannot land last.
    sending: tokio::sync::Mutex<()>,
}

impl TmuxMessages {
    /// Shows `notice` together with those that it would hide. Returns how many clients show it.
    pub async fn show(&self, notice: Notice, servers: Vec<ServerId>) -> usize {
        let _sending = self.sending.lock().await;
        let id = notice.id.clone();
        let text = self.add(notice);
        let mut clients = 0;
        for server in servers {
            clients += Server::new(server).announce(&text).await.unwrap_or(0);
        }
        if clients == 0 {
            self.withdraw(&id);
        }
        clients
    }

    pub fn withdraw(&self, id: &str) {
        self.recent.lock().retain(|(_, notice)| notice.id != id);
    }

    /// Returns the message, with the most urgent notice first.
    fn add(&self, notice: Notice) -> String {
        let mut recent = self.recent.lock();
        recent.retain(|(at, old)| at.elapsed() < MESSAGE_SHOWN_FOR && old.id != notice.id);
        recent.insert(0, (Instant::now(), notice));
        recent.sort_by_key(|(_, notice)| Reverse(notice.state().map(|state| state.urgency(false))));
        let texts = recent.iter().map(|(_, notice)| format!("{}: {}", notice.title, notice.body));
        crate::domain::text::fit(&texts.collect::<Vec<_>>().join(" | "), 500)
    }
}

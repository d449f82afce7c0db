//! Last replies from the agents' own histories, for when no hook has brought one to this daemon.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use crate::agents;
use crate::domain::{ItemKind, MAX_TEXT_BYTES};
use crate::protocol::inbox::Item;
use crate::protocol::report::Session;

/// It reads files, so it is not for the actors' thread.
pub fn stored_reply(session: &Session) -> Option<String> {
    let (agent, mut file) =
        (agents::named(&session.agent)?, File::open(session.transcript.as_ref()?).ok()?);
    let start = file.metadata().ok()?.len().saturating_sub(MAX_TEXT_BYTES as u64);
    let mut end = Vec::new();
    file.seek(SeekFrom::Start(start)).and_then(|_| file.read_to_end(&mut end)).ok()?;
    agent.last_reply(&String::from_utf8_lossy(&end))
}

/// Gives each finished or failed turn that has no text its stored reply, or else its detail.
pub fn add_stored_replies(items: &mut [Item]) {
    for item in items.iter_mut().filter(|item| item.text.is_empty()) {
        if matches!(item.kind, ItemKind::Done | ItemKind::Error) {
            // A reply that came before a failure is not its text.
            let is_its_text = |text: &String| item.kind == ItemKind::Done || text.contains("Error");
            let reply = stored_reply(&item.session).filter(is_its_text);
            item.text = reply.or(item.session.detail.clone()).unwrap_or_default();
        }
    }
}

//! The address of each seat's session actor.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::actor::Mailbox;
use super::session::Update;
use crate::hosts::DisplayTarget;

#[derive(Clone, Default)]
pub struct SessionMailboxes(Arc<Mutex<HashMap<DisplayTarget, Mailbox<Update>>>>);

impl SessionMailboxes {
    pub fn open(&self, target: DisplayTarget) -> Mailbox<Update> {
        self.0.lock().entry(target).or_default().clone()
    }

    pub fn close(&self, target: &DisplayTarget) {
        self.0.lock().remove(target);
    }

    /// Returns whether the seat has an actor.
    pub fn wake(&self, target: &DisplayTarget) -> bool {
        self.0.lock().get(target).inspect(|mailbox| mailbox.nudge(Update)).is_some()
    }

    pub fn wake_all(&self) {
        self.0.lock().values().for_each(|mailbox| mailbox.nudge(Update));
    }
}

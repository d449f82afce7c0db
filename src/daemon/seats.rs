//! The address of each seat's session actor.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::actor::Mailbox;
use super::session::Update;
use crate::tracking::Seat;

#[derive(Clone, Default)]
pub struct Seats(Arc<Mutex<HashMap<Seat, Mailbox<Update>>>>);

impl Seats {
    pub fn open(&self, seat: Seat) -> Mailbox<Update> {
        self.0.lock().entry(seat).or_default().clone()
    }

    pub fn close(&self, seat: &Seat) {
        self.0.lock().remove(seat);
    }

    /// Returns whether the seat has an actor.
    pub fn wake(&self, seat: &Seat) -> bool {
        self.0.lock().get(seat).inspect(|mailbox| mailbox.nudge(Update)).is_some()
    }

    pub fn wake_all(&self) {
        self.0.lock().values().for_each(|mailbox| mailbox.nudge(Update));
    }
}

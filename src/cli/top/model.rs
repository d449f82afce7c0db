//! What `top` shows, and what keys do to it.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use ratatui::crossterm::event::{Event, KeyCode, KeyModifiers};

use super::recent::{self, RecentView};
use super::review::{Reaction, Review};
use crate::domain::Answer;
use crate::hosts::local::recent::EndedSession;
use crate::protocol::inbox::Item;
use crate::protocol::report::Session;
use crate::settings::Colors;
use crate::usage::quota::gauge::Gauge;

/// For this long after a request has left the screen, a key may still be meant for it.
const LATE_KEY: Duration = Duration::from_secs(5);

pub enum Outcome {
    Stay,
    Quit,
    Go,
    ShowRecent,
    Resume(Box<EndedSession>),
    /// With the id of the item that was on screen.
    Answer(String, Answer),
}

/// What is known of a session from outside the daemon.
pub struct Extra {
    pub context_percent: Option<u8>,
}

#[derive(Default)]
pub struct Model {
    /// By session.
    pub extras: HashMap<String, Extra>,
    pub gauges: Vec<(String, Gauge)>,
    pub colors: Colors,
    pub has_daemon: bool,
    pub restorable: usize,
    /// While it is open, it has the screen and the keys.
    pub recent: Option<RecentView>,
    pub filter: String,
    pub is_typing: bool,
    /// What the chosen session wants, if that is known.
    pub review: Option<Review>,
    /// What became of the last answer.
    pub message: Option<String>,
    sessions: Vec<Session>,
    items: Vec<Item>,
    /// When a request that could be answered last left the screen.
    last_request_left: Option<Instant>,
    /// By id, so that the choice stays on its session as the order changes. `None` follows the top.
    choice: Option<String>,
}

impl Model {
    pub fn update(&mut self, sessions: Vec<Session>, mut items: Vec<Item>) {
        items.retain(Item::has_own_text);
        self.sessions = sessions;
        self.items = items;
        self.review_chosen(false);
    }

    /// Keeps `review` on the chosen session's item. `is_by_user` says who has changed the choice.
    fn review_chosen(&mut self, is_by_user: bool) {
        // What is being typed stays with its request, even with one that has gone.
        if self.review.as_ref().is_some_and(Review::is_typing) {
            return;
        }
        let session = self.chosen().map(|session| &session.id);
        let item = self.items.iter().find(|item| Some(&item.session.id) == session);
        if let (Some(review), Some(item)) = (&mut self.review, item)
            && review.item.id == item.id
            && review.item.text == item.text
        {
            review.item.answerable = item.answerable;
            return;
        }
        if self.review.as_ref().is_some_and(|review| review.item.answerable) {
            self.last_request_left = Some(Instant::now());
        }
        let takes_keys =
            is_by_user || self.last_request_left.is_none_or(|left| left.elapsed() > LATE_KEY);
        self.review = item.map(|item| Review::new(item.clone(), takes_keys));
    }

    /// The session whose request is on screen, for as long as that request is open.
    fn session_in_review(&self) -> Option<&String> {
        let shown = &self.review.as_ref()?.item;
        let is_open = self.items.iter().any(|item| item.id == shown.id && item.answerable);
        is_open.then_some(&shown.session.id)
    }

    pub fn listed(&self) -> Vec<&Session> {
        let filter = self.filter.to_lowercase();
        let matches = |session: &&Session| {
            let Session { name, agent, state, detail, cwd, .. } = session;
            let detail = detail.as_deref().unwrap_or_default();
            let task = session.task().unwrap_or_default();
            let text = format!("{name} {task} {agent} {state} {detail} {}", cwd.display());
            filter.split_whitespace().all(|word| text.to_lowercase().contains(word))
        };
        self.sessions.iter().filter(matches).collect()
    }

    pub fn position(&self) -> usize {
        let id = self.choice.as_ref().or(self.session_in_review());
        self.listed().iter().position(|session| Some(&session.id) == id).unwrap_or(0)
    }

    pub fn chosen(&self) -> Option<&Session> {
        self.listed().get(self.position()).copied()
    }

    pub fn handle(&mut self, input: &Event) -> Outcome {
        let Some(key) = input.as_key_press_event() else { return Outcome::Stay };
        if key.modifiers == KeyModifiers::CONTROL {
            return if key.code == KeyCode::Char('c') { Outcome::Quit } else { Outcome::Stay };
        }
        self.message = None;
        if let Some(view) = &mut self.recent {
            match view.handle(key.code) {
                recent::Reaction::Stay => {}
                recent::Reaction::Close => self.recent = None,
                recent::Reaction::Resume(session) => return Outcome::Resume(session),
            }
            return Outcome::Stay;
        }
        let outcome =
            self.handle_in_review(key.code).unwrap_or_else(|| self.handle_in_list(key.code));
        self.review_chosen(false);
        outcome
    }

    fn handle_in_review(&mut self, key: KeyCode) -> Option<Outcome> {
        let review = self.review.as_mut().filter(|_| !self.is_typing)?;
        match review.handle(key) {
            Reaction::Ignored => None,
            Reaction::Handled => Some(Outcome::Stay),
            Reaction::Answered(answer) => {
                self.choice = None;
                Some(Outcome::Answer(review.item.id.clone(), answer))
            }
        }
    }

    fn handle_in_list(&mut self, key: KeyCode) -> Outcome {
        match key {
            KeyCode::Enter if self.chosen().is_some_and(|session| session.address.is_some()) => {
                return Outcome::Go;
            }
            KeyCode::Esc if self.is_typing => {
                (self.is_typing, self.filter) = (false, String::new())
            }
            KeyCode::Backspace if self.is_typing => self.is_typing = self.filter.pop().is_some(),
            KeyCode::Char(typed) if self.is_typing => self.filter.push(typed),
            KeyCode::Esc | KeyCode::Char('q') => return Outcome::Quit,
            KeyCode::Char('r') => return Outcome::ShowRecent,
            KeyCode::Char('/') => self.is_typing = true,
            KeyCode::Down | KeyCode::Char('j') => self.step(1),
            KeyCode::Up | KeyCode::Char('k') => self.step(-1),
            _ => {}
        }
        Outcome::Stay
    }

    fn step(&mut self, by: isize) {
        if let Some(session) = self.listed().get(self.position().saturating_add_signed(by)) {
            self.choice = Some(session.id.clone());
            self.review_chosen(true);
        }
    }
}

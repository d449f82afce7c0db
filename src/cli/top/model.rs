//! What `top` shows, and what keys do to it.

use std::collections::HashMap;

use ratatui::crossterm::event::{Event, KeyCode, KeyModifiers};

use crate::protocol::report::Session;
use crate::settings::Colors;
use crate::usage::quota::gauge::Gauge;

pub enum Outcome {
    Stay,
    Quit,
    Go,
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
    pub filter: String,
    pub is_typing: bool,
    pub sessions: Vec<Session>,
    /// By id, so that the choice stays on its session as the order changes. `None` follows the top.
    choice: Option<String>,
}

impl Model {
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
        self.listed().iter().position(|it| Some(&it.id) == self.choice.as_ref()).unwrap_or(0)
    }

    pub fn chosen(&self) -> Option<&Session> {
        self.listed().get(self.position()).copied()
    }

    pub fn handle(&mut self, input: &Event) -> Outcome {
        let Some(key) = input.as_key_press_event() else { return Outcome::Stay };
        match key.code {
            KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                return Outcome::Quit;
            }
            KeyCode::Enter if self.chosen().is_some_and(|session| session.address.is_some()) => {
                return Outcome::Go;
            }
            KeyCode::Esc if self.is_typing => {
                (self.is_typing, self.filter) = (false, String::new())
            }
            KeyCode::Backspace if self.is_typing => self.is_typing = self.filter.pop().is_some(),
            KeyCode::Char(typed) if self.is_typing => self.filter.push(typed),
            KeyCode::Esc | KeyCode::Char('q') => return Outcome::Quit,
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
        }
    }
}

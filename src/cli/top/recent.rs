//! The view of `top` that lists ended sessions. Typing searches them.

use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::Layout;
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Cell, Row, Table, TableState};

use crate::cli::recent::name_with_agent;
use crate::cli::status::age;
use crate::domain::text::plain;
use crate::hosts::local::recent::EndedSession;
use crate::platform::paths::Paths;

pub struct RecentView {
    /// Each with its folder as it is shown.
    sessions: Vec<(EndedSession, String)>,
    search: String,
    position: usize,
}

pub enum Reaction {
    Stay,
    Close,
    Resume(Box<EndedSession>),
}

impl RecentView {
    pub fn new(sessions: Vec<EndedSession>, paths: &Paths) -> Self {
        let with_folder = |session: EndedSession| {
            let folder = plain(&paths.abbreviate(&session.cwd));
            (session, folder)
        };
        Self {
            sessions: sessions.into_iter().map(with_folder).collect(),
            search: String::new(),
            position: 0,
        }
    }

    fn listed(&self) -> impl Iterator<Item = &(EndedSession, String)> {
        self.sessions.iter().filter(|(session, _)| session.matches(&self.search))
    }

    pub fn handle(&mut self, key: KeyCode) -> Reaction {
        match key {
            KeyCode::Esc => return Reaction::Close,
            KeyCode::Enter => {
                let chosen = self.listed().nth(self.position);
                return chosen.map_or(Reaction::Stay, |it| Reaction::Resume(it.0.clone().into()));
            }
            KeyCode::Down if self.position + 1 < self.listed().count() => self.position += 1,
            KeyCode::Up => self.position = self.position.saturating_sub(1),
            KeyCode::Backspace => {
                self.search.pop();
                self.position = 0;
            }
            KeyCode::Char(typed) => {
                self.search.push(typed);
                self.position = 0;
            }
            _ => {}
        }
        Reaction::Stay
    }

    pub fn draw(&self, frame: &mut Frame) {
        let [search, list, keys] =
            Layout::vertical([Length(2), Fill(1), Length(1)]).areas(frame.area());
        frame.render_widget(
            Line::from(vec!["Ended sessions: ".dim(), format!("{}▏", self.search).into()]),
            search,
        );
        let text = |text: &Option<String>| Cell::from(plain(text.as_deref().unwrap_or_default()));
        let row = |(session, folder): &(EndedSession, String)| {
            Row::new([
                Line::from(age(session.ended_at.timestamp())).right_aligned().into(),
                name_with_agent(session).bold().into(),
                text(&session.title),
                text(&session.branch),
                folder.clone().dim().into(),
            ])
        };
        let table =
            Table::new(self.listed().map(row), [Length(5), Fill(2), Fill(4), Fill(2), Fill(3)])
                .header(Row::new(["  AGO", "SESSION", "TITLE", "BRANCH", "FOLDER"]).dim())
                .highlight_symbol("▶ ")
                .row_highlight_style(Style::new().bold());
        match self.listed().next() {
            Some(_) => frame.render_stateful_widget(
                table,
                list,
                &mut TableState::new().with_selected(self.position),
            ),
            None => frame.render_widget("None in the last 30 days.", list),
        }
        frame.render_widget("type to search   ↑↓ choose   Enter resume   Esc back".dim(), keys);
    }
}

//! The one request that `top` shows, and the keys that answer it.

use std::collections::BTreeSet;

use ratatui::crossterm::event::KeyCode;

use super::pager::Pager;
use crate::domain::text::{fit, plain, visible};
use crate::domain::{Answer, ItemKind, Question};
use crate::protocol::inbox::Item;

const LABEL_COLUMNS: usize = 24;

pub enum Reaction {
    /// The key means nothing here.
    Ignored,
    Handled,
    Answered(Answer),
}

/// A line that the user is typing.
enum Entry {
    Reason(String),
    FreeText(String),
}

pub struct Review {
    pub item: Item,
    pub pager: Pager,
    /// False if it has taken the place of another request, for which a key may be on its way.
    takes_keys: bool,
    entry: Option<Entry>,
    /// For the questions before the present one.
    answers: Vec<String>,
    /// The options that are ticked, where a question allows several.
    ticked: BTreeSet<usize>,
}

impl Review {
    pub fn new(item: Item, takes_keys: bool) -> Self {
        let pager = Pager::new(&item.text, item.kind == ItemKind::Done);
        Self { item, pager, takes_keys, entry: None, answers: Vec::new(), ticked: BTreeSet::new() }
    }

    pub fn is_typing(&self) -> bool {
        self.entry.is_some()
    }

    fn is_answerable(&self) -> bool {
        self.item.answerable && self.takes_keys
    }

    fn may_agree(&self) -> bool {
        self.is_answerable() && !self.item.cut && self.pager.was_all_shown()
    }

    fn question(&self) -> Option<&Question> {
        self.item.questions.get(self.answers.len())
    }

    pub fn handle(&mut self, key: KeyCode) -> Reaction {
        if let Some(entry) = self.entry.take() {
            return self.edit(entry, key);
        }
        let is_question = self.item.kind == ItemKind::Question;
        match key {
            KeyCode::PageDown | KeyCode::Char(' ') => self.pager.scroll(1),
            KeyCode::PageUp | KeyCode::Char('b') => self.pager.scroll(-1),
            KeyCode::Tab => self.takes_keys = true,
            KeyCode::Char('y') if self.may_agree() && !is_question => {
                return Reaction::Answered(Answer::Allow);
            }
            KeyCode::Char('n') if self.is_answerable() => {
                self.entry = Some(Entry::Reason(String::new()));
            }
            KeyCode::Char('t') if self.is_answerable() && is_question => {
                self.entry = Some(Entry::FreeText(String::new()));
            }
            KeyCode::Char(digit @ '1'..='9') if self.may_agree() => {
                return self.choose(digit as usize - '1' as usize);
            }
            KeyCode::Enter if !self.ticked.is_empty() => return self.answer_with_ticked(),
            _ => return Reaction::Ignored,
        }
        Reaction::Handled
    }

    fn edit(&mut self, mut entry: Entry, key: KeyCode) -> Reaction {
        let (Entry::Reason(text) | Entry::FreeText(text)) = &mut entry;
        match key {
            KeyCode::Esc => return Reaction::Handled,
            KeyCode::Char(typed) => text.push(typed),
            KeyCode::Backspace => drop(text.pop()),
            _ => {}
        }
        let typed = Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        match (key, &entry, typed) {
            (KeyCode::Enter, Entry::Reason(_), reason) => Reaction::Answered(Answer::Deny(reason)),
            (KeyCode::Enter, Entry::FreeText(_), Some(text)) => self.answer_question(text),
            _ => {
                self.entry = Some(entry);
                Reaction::Handled
            }
        }
    }

    fn choose(&mut self, option: usize) -> Reaction {
        match self.question().filter(|question| option < question.options.len()) {
            Some(question) if !question.allows_several => {
                return self.answer_question(question.options[option].clone());
            }
            Some(_) => self.ticked = &self.ticked ^ &BTreeSet::from([option]),
            None => {}
        }
        Reaction::Handled
    }

    fn answer_with_ticked(&mut self) -> Reaction {
        let label = |&option: &usize| Some(self.question()?.options[option].as_str());
        let labels: Vec<_> = self.ticked.iter().filter_map(label).collect();
        self.answer_question(labels.join(", "))
    }

    fn answer_question(&mut self, text: String) -> Reaction {
        self.ticked.clear();
        self.answers.push(text);
        match self.question() {
            Some(_) => Reaction::Handled,
            None => Reaction::Answered(Answer::Text(std::mem::take(&mut self.answers))),
        }
    }

    /// The question that keys answer now, where there are several.
    pub fn progress(&self) -> Option<String> {
        let count = self.item.questions.len();
        let question = self.question().filter(|_| count > 1)?;
        Some(format!("Question {} of {count}: {}", self.answers.len() + 1, plain(&question.text)))
    }

    /// What the user can do now. `None` for a finished or failed turn.
    pub fn offer(&self) -> Option<String> {
        Some(match (&self.entry, self.item.kind) {
            (Some(Entry::Reason(text)), _) => format!("Enter denies. Reason, if any: {text}▏"),
            (Some(Entry::FreeText(text)), _) => format!("Enter sends. Your answer: {text}▏"),
            (_, ItemKind::Done | ItemKind::Error) => return None,
            _ if self.item.cut => "This is cut short. Enter goes there to answer it.".into(),
            _ if !self.item.answerable => "Enter goes there to answer it.".into(),
            _ if !self.takes_keys => "This is another request. Press Tab to answer it.".into(),
            _ if !self.may_agree() => "Space read on   n deny".into(),
            (_, ItemKind::Question) => format!("{}t type an answer   n deny", self.options()),
            (_, ItemKind::Plan) => "y approve   n deny".into(),
            (_, ItemKind::Permission) => "y allow   n deny".into(),
        })
    }

    fn options(&self) -> String {
        let labels = self.question().into_iter().flat_map(|question| &question.options);
        let option = |(index, label): (usize, &String)| {
            let tick = if self.ticked.contains(&index) { "✓ " } else { "" };
            format!("{} {tick}{}   ", index + 1, fit(&plain(&visible(label)), LABEL_COLUMNS))
        };
        let send = (!self.ticked.is_empty()).then(|| "Enter send   ".to_owned());
        labels.take(9).enumerate().map(option).chain(send).collect()
    }
}

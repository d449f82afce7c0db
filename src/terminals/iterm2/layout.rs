//! Which sessions share a tab, and which one the user is looking at.

use std::collections::BTreeMap;

use super::wire::focus::Change;
use super::wire::link::Child;
use super::wire::{self};
use crate::terminals::plan::{Placement, Placements};

#[derive(Debug, Default)]
pub struct Layout {
    tabs: Vec<Tab>,
    /// By session.
    tab_numbers: BTreeMap<String, usize>,
    /// Without the panes of `tmux -CC`, which are tmux's own.
    pub placements: Placements,
    /// Goes up at every change.
    pub revision: u64,
    app_is_active: bool,
    key_window: Option<String>,
    /// When each tab was last selected, and each session made active. Focus events name no
    /// window or tab, and can come before the layout that holds them, so the latest wins.
    focused_at: BTreeMap<String, u64>,
    clock: u64,
    /// The last whole reports, until an event outdates them. A reconcile mostly gets the same again.
    last_tree: Option<wire::Layout>,
    last_focus: Option<Vec<wire::Focus>>,
}

#[derive(Debug)]
struct Tab {
    id: String,
    window: String,
    tmux_connection: Option<String>,
    sessions: Vec<String>,
}

impl Layout {
    pub fn sessions(&self) -> Vec<String> {
        self.tabs.iter().flat_map(|tab| tab.sessions.clone()).collect()
    }

    /// The sessions in the same tab, with the one whose colour the tab shows.
    pub fn tab_of(&self, session: &str) -> Option<(&[String], &String)> {
        let tab = &self.tabs[*self.tab_numbers.get(session)?];
        Some((&tab.sessions, self.active_session(tab)?))
    }

    pub fn tmux_connection(&self, session: &str) -> Option<&String> {
        self.tabs[*self.tab_numbers.get(session)?].tmux_connection.as_ref()
    }

    pub fn watched(&self) -> Option<&String> {
        let window = self.key_window.as_ref().filter(|_| self.app_is_active)?;
        let tabs = self.tabs.iter().filter(|tab| tab.window == *window);
        let (_, tab) = tabs
            .filter_map(|tab| Some((self.focused_at.get(&tab.id)?, tab)))
            .max_by_key(|pair| pair.0)?;
        self.active_session(tab)
    }

    fn active_session<'a>(&self, tab: &'a Tab) -> Option<&'a String> {
        tab.sessions.iter().rev().max_by_key(|session| self.focused_at.get(*session))
    }

    pub(super) fn take_in(&mut self, notification: &wire::Notification) {
        if let Some(tree) = notification.layout.as_ref().and_then(|change| change.layout.as_ref()) {
            self.set_tree(tree);
        }
        if let Some(focus) = &notification.focus {
            self.change_focus(focus);
        }
        if let Some(ended) = &notification.ended {
            self.revision += 1;
            self.last_tree = None;
            self.tab_numbers.remove(ended.session());
            self.tabs.iter_mut().for_each(|tab| tab.sessions.retain(|id| id != ended.session()));
        }
    }

    pub(super) fn set_tree(&mut self, tree: &wire::Layout) {
        if self.last_tree.as_ref() == Some(tree) {
            return;
        }
        self.last_tree = Some(tree.clone());
        self.revision += 1;
        self.tabs.clear();
        self.tab_numbers.clear();
        self.placements = placements(tree);
        for window in &tree.windows {
            for tab in &window.tabs {
                let mut sessions = Vec::new();
                tab.root.iter().for_each(|root| collect(root, &mut sessions));
                sessions.extend(tab.minimized.iter().map(|session| session.id().to_owned()));
                self.tab_numbers.extend(sessions.iter().map(|id| (id.clone(), self.tabs.len())));
                self.tabs.push(Tab {
                    id: tab.id().into(),
                    window: window.id().into(),
                    tmux_connection: tab.tmux_connection_id.clone(),
                    sessions,
                });
            }
        }
    }

    pub(super) fn set_focus(&mut self, report: &[wire::Focus]) {
        if self.last_focus.as_deref() == Some(report) {
            return;
        }
        self.revision += 1;
        (self.app_is_active, self.key_window, self.focused_at) = (false, None, BTreeMap::new());
        report.iter().for_each(|focus| self.change_focus(focus));
        self.last_focus = Some(report.to_vec());
    }

    fn change_focus(&mut self, focus: &wire::Focus) {
        const BECAME_KEY: i32 = 0;
        self.revision += 1;
        self.last_focus = None;
        match &focus.change {
            Some(Change::AppActive(active)) => self.app_is_active = *active,
            Some(Change::Window(window)) if window.status() == BECAME_KEY => {
                self.key_window = window.id.clone()
            }
            Some(Change::Window(window)) => drop(self.key_window.take_if(|key| key == window.id())),
            Some(Change::SelectedTab(id) | Change::ActiveSession(id)) => {
                self.clock += 1;
                self.focused_at.insert(id.clone(), self.clock);
            }
            None => {}
        }
    }
}

fn placements(tree: &wire::Layout) -> Placements {
    let mut all = Placements::new();
    for window in &tree.windows {
        let own_tabs = window.tabs.iter().filter(|tab| tab.tmux_connection_id.is_none());
        for (number, tab) in (0..).zip(own_tabs) {
            let (tab_size, shown) =
                tab.root.as_ref().map(super::geometry::place).unwrap_or_default();
            let shown = shown
                .into_iter()
                .map(|(it, frame)| (it, tab.minimized.is_empty().then_some(frame)));
            for (session, frame) in shown.chain(tab.minimized.iter().map(|it| (it, None))) {
                let window = window.id().into();
                let placement = Placement { window, tab: number, tab_name: None, tab_size, frame };
                all.insert(super::pane(session.id()), placement);
            }
        }
    }
    all
}

fn collect(node: &wire::Node, sessions: &mut Vec<String>) {
    for child in node.links.iter().filter_map(|link| link.child.as_ref()) {
        match child {
            Child::Session(session) => sessions.push(session.id().to_owned()),
            Child::Node(node) => collect(node, sessions),
        }
    }
}

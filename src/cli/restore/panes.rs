//! Gives each session a pane: an idle shell that has come back in its place, or else a new one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, anyhow};

use crate::domain::PaneId;
use crate::hosts::local::recent::EndedSession;
use crate::terminals::plan::{Placement, Split};
use crate::terminals::splits::{self, Step};
use crate::terminals::{NewTab, Opener};

/// Returns a pane for each of the sessions, in their order.
pub async fn arrange(
    opener: &mut dyn Opener,
    sessions: &[&EndedSession],
) -> Result<Vec<Result<PaneId>>> {
    let present = opener.placements().await?;
    let mut idle = Vec::new();
    for (pane, placement) in &present {
        if let Ok(Some(directory)) = opener.idle_directory(pane).await {
            idle.push(IdleShell { pane: pane.clone(), placement: placement.clone(), directory });
        }
    }
    let mut panes: BTreeMap<usize, Result<PaneId>> =
        reuse(sessions, idle).into_iter().map(|(index, pane)| (index, Ok(pane))).collect();

    // By the old window: a pane of the window that takes its place.
    let mut windows: BTreeMap<Option<&str>, PaneId> = BTreeMap::new();
    for (index, pane) in &panes {
        windows.extend(pane.as_ref().ok().map(|pane| (window(sessions[*index]), pane.clone())));
    }
    for tab in tabs(sessions) {
        let beside = windows.get(&window(sessions[tab[0]])).cloned();
        fill_tab(opener, sessions, &tab, beside.as_ref(), &mut panes).await;
        let opened = tab.iter().find_map(|index| panes.get(index)?.as_ref().ok());
        windows.extend(opened.map(|pane| (window(sessions[tab[0]]), pane.clone())));
    }
    let pane = |index| panes.remove(&index).unwrap_or_else(|| Err(anyhow!("its tab did not open")));
    Ok((0..sessions.len()).map(pane).collect())
}

async fn fill_tab(
    opener: &mut dyn Opener,
    sessions: &[&EndedSession],
    tab: &[usize],
    beside: Option<&PaneId>,
    panes: &mut BTreeMap<usize, Result<PaneId>>,
) {
    let new_tab = |index: usize, beside| NewTab {
        beside,
        like: sessions[index].placement.as_ref(),
        directory: &sessions[index].cwd,
    };
    let steps = match tab.iter().position(|index| panes.contains_key(index)) {
        // The terminal has rebuilt this tab, so its splits stay as they are.
        Some(from) => {
            let missing = (0..tab.len()).filter(|&new| !panes.contains_key(&tab[new]));
            missing.map(|new| Step { from, new, split: Split::SideBySide, share: 0.5 }).collect()
        }
        None => {
            let frames = tab.iter().map(|&index| sessions[index].placement.as_ref()?.frame);
            let (first, steps) = splits::plan(&Vec::from_iter(frames));
            panes.insert(tab[first], opener.open_tab(new_tab(tab[first], beside)).await);
            steps
        }
    };
    for Step { from, new, split, share } in steps {
        let Some(Ok(from)) = panes.get(&tab[from]) else { continue };
        let directory = &sessions[tab[new]].cwd;
        let pane = match opener.split(from, split, share, directory).await {
            // The window may be smaller than it was.
            Err(_) => opener.open_tab(NewTab { beside: Some(from), like: None, directory }).await,
            made => made,
        };
        panes.insert(tab[new], pane);
    }
}

fn window(session: &EndedSession) -> Option<&str> {
    Some(&session.placement.as_ref()?.window)
}

/// The sessions of each tab, by window and in the order of the tabs.
fn tabs(sessions: &[&EndedSession]) -> Vec<Vec<usize>> {
    let mut tabs: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, session) in sessions.iter().enumerate() {
        let server = session.pane.as_ref().map(|pane| &pane.server);
        let tab = session.placement.as_ref().map(|it| (&it.window, it.tab, server));
        tabs.entry(tab.ok_or(index)).or_default().push(index);
    }
    tabs.into_values().collect()
}

struct IdleShell {
    pane: PaneId,
    placement: Placement,
    directory: PathBuf,
}

/// The best matches are made first, so that no session takes the very place of another.
fn reuse(sessions: &[&EndedSession], idle: Vec<IdleShell>) -> BTreeMap<usize, PaneId> {
    let mut matches = Vec::new();
    for (index, session) in sessions.iter().enumerate() {
        let folder = session.cwd.canonicalize().unwrap_or_else(|_| session.cwd.clone());
        for shell in &idle {
            let is_its_own = session.pane.as_ref() == Some(&shell.pane);
            if is_its_own || shell.directory == folder {
                matches.push((
                    (!is_its_own, distance(session, &shell.placement)),
                    index,
                    &shell.pane,
                ));
            }
        }
    }
    matches.sort();
    let (mut chosen, mut taken) = (BTreeMap::new(), BTreeSet::new());
    for (_, index, pane) in matches {
        if !chosen.contains_key(&index) && taken.insert(pane) {
            chosen.insert(index, pane.clone());
        }
    }
    chosen
}

/// Lower is nearer to where the session was.
fn distance(session: &EndedSession, now: &Placement) -> Option<(bool, u32, u64)> {
    let old = session.placement.as_ref()?;
    // In thousandths of the tab, which may have another size now.
    let corner = |Placement { frame, tab_size, .. }: &Placement| {
        let share = |at: u32, size: u32| u64::from(at) * 1000 / u64::from(size.max(1));
        frame.map_or([0, 0], |it| [share(it.left, tab_size.0), share(it.top, tab_size.1)])
    };
    let apart = corner(old).into_iter().zip(corner(now)).map(|(old, now)| old.abs_diff(now)).sum();
    Some((old.window != now.window, old.tab.abs_diff(now.tab), apart))
}

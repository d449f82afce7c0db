//! Listing and raising windows on Linux. Most Wayland desktops let no outside program do that.

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::Foreground;
use crate::terminals::Unsupported;

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Window {
    id: u64,
    pid: Option<u32>,
    name: Option<String>,
    /// sway lists a tree.
    nodes: Vec<Window>,
    floating_nodes: Vec<Window>,
}

pub async fn raise(pane: &Foreground) -> Result<()> {
    let is_sway = pane.variable("SWAYSOCK").is_some();
    if !is_sway && pane.variable("DISPLAY").is_none() {
        bail!(Unsupported("that terminal is on no desktop that can raise it".into()));
    }
    if !is_sway && which::which("wmctrl").is_err() {
        bail!(Unsupported("raising its window needs wmctrl, and X11".into()));
    }
    let app = &pane.app();
    let list = || async move {
        let all = match is_sway {
            true => {
                flatten(serde_json::from_str(&pane.run("swaymsg", &["-rt", "get_tree"]).await?)?)
            }
            false => pane.run("wmctrl", &["-lp"]).await?.lines().filter_map(from_wmctrl).collect(),
        };
        anyhow::Ok(of_nearest(all, app))
    };
    let windows = list().await?;
    let named = pane.variable("WINDOWID").and_then(|id| id.parse().ok());
    let id = match &windows[..] {
        [] => bail!(Unsupported("this desktop does not list that terminal's window".into())),
        [only] => only.id,
        several if let Some(window) = several.iter().find(|it| Some(it.id) == named) => window.id,
        _ => {
            let find = |title: String| async move {
                let has_it = |it: &Window| it.name.as_ref().is_some_and(|it| it.contains(&title));
                list().await?.into_iter().find(has_it).context("none of its windows shows that tab")
            };
            pane.find_by_title(find).await?.id
        }
    };
    match is_sway {
        true => pane.run("swaymsg", &[&format!("[con_id={id}] focus")]).await.map(drop),
        false => pane.run("wmctrl", &["-ia", &format!("{id:#x}")]).await.map(drop),
    }
}

/// The windows of the first of `app` that has any. Those after it may be a launcher or a panel.
fn of_nearest(mut windows: Vec<Window>, app: &[u32]) -> Vec<Window> {
    let nearest = app.iter().find(|&&pid| windows.iter().any(|it| it.pid == Some(pid)));
    windows.retain(|window| nearest.is_some_and(|&pid| window.pid == Some(pid)));
    windows
}

/// The fields are the id, the desktop, the pid, the machine and the title.
fn from_wmctrl(line: &str) -> Option<Window> {
    let mut fields = line.split_whitespace();
    let id = u64::from_str_radix(fields.next()?.strip_prefix("0x")?, 16).ok()?;
    let pid = fields.nth(1)?.parse().ok();
    let name = Some(fields.skip(1).collect::<Vec<_>>().join(" "));
    Some(Window { id, pid, name, ..Window::default() })
}

fn flatten(mut node: Window) -> Vec<Window> {
    let inner = node.nodes.drain(..).chain(node.floating_nodes.drain(..));
    let mut all: Vec<_> = inner.flat_map(flatten).collect();
    all.push(node);
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sways_tiled_and_floating_windows_are_found_at_any_depth() {
        let tree = r#"{"id": 1, "name": "root", "nodes": [{"id": 2, "name": null,
            "nodes": [{"id": 3, "pid": 9}, {"id": 4, "pid": 8}], "floating_nodes": [{"id": 5, "pid": 9}]}]}"#;
        let own = of_nearest(flatten(serde_json::from_str(tree).unwrap()), &[9]);
        assert_eq!(Vec::from_iter(own.iter().map(|window| window.id)), [3, 5]);
    }

    #[test]
    fn the_window_of_the_program_that_started_the_terminal_is_not_the_terminals() {
        let listed = "0x00a00003 -1 5      box panel\n0x01200007  0 9      box headsup [4]\n";
        let own = |app| of_nearest(listed.lines().filter_map(from_wmctrl).collect(), app);
        let name = Some("headsup [4]".into());
        assert_eq!(
            own(&[11, 9, 5]),
            [Window { id: 0x1200007, pid: Some(9), name, ..Window::default() }]
        );
        assert_eq!(own(&[11]), []);
    }
}

//! The terminal of VS Code, and of its forks such as Cursor, which all call themselves `vscode`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::desktop::Foreground;
use super::detector::{Detector, Sign};
use super::dialect::{Dialect, Texts, dot_in_title};
use super::tty_only::TtyOnly;
use super::{Paint, Terminal, escapes};
use crate::platform::process;

const NAME: &str = "vscode";
const SIGN: Sign = Sign::Program(NAME);
pub const DETECTOR: Detector =
    Detector { sign: SIGN, variables: &[], pane: |it| it.own_tty(NAME, &SIGN) };
pub const TERMINAL: &dyn Terminal = &TtyOnly {
    title: "VS Code and its forks",
    programs: &["code", "Code Helper", "cursor", "Cursor Helper", "codium", "windsurf"],
    dialect: &Dialect { name: NAME, sequences, expires: true },
    focus: |pane| Box::pin(focus(pane)),
    #[cfg(test)]
    summary: super::Summary {
        shows: "A dot in the title, and progress",
        goes_to: "The window",
        tested: "Read only",
    },
};

const DATA_FLAG: &str = "--user-data-dir=";

fn sequences(paint: Option<&Paint>, texts: Texts<'_>) -> String {
    escapes::progress(paint.map(|paint| paint.state)) + &dot_in_title(paint, texts)
}

/// Opening a folder that is open already raises its window. Any other would get a new window, or
/// with `code -r` replace what a window holds.
async fn focus(pane: Foreground) -> Result<()> {
    let Some((editor, data, folder)) = open_folder(&pane) else { return pane.raise().await };
    let folder = &*folder.to_string_lossy();
    match pane.variable("__CFBundleIdentifier") {
        Some(app) => pane.run("open", &["-b", &app, folder]).await.map(drop),
        None => pane.run(editor, &[&format!("{DATA_FLAG}{data}"), folder]).await.map(drop),
    }
}

/// The editor's program, its data folder, and the open folder in which the pane's process works.
fn open_folder(pane: &Foreground) -> Option<(PathBuf, String, PathBuf)> {
    let owner = process::tty_owner(pane.pid)?;
    let data = data_folder(&process::arguments(owner).join(" "))?.to_owned();
    let state = std::fs::read(Path::new(&data).join("User/globalStorage/storage.json")).ok()?;
    let folder = holding(&serde_json::from_slice(&state).ok()?, &process::cwd(pane.pid)?)?;
    let editor = process::executable(owner)?.canonicalize().ok()?;
    Some((editor, data, folder))
}

/// On Linux, Electron joins its arguments into one.
fn data_folder(command_line: &str) -> Option<&str> {
    command_line.split_once(DATA_FLAG)?.1.split(" --").next()
}

fn holding(state: &Value, directory: &Path) -> Option<PathBuf> {
    let folders = state["backupWorkspaces"]["folders"].as_array()?.iter();
    let path = |it: &Value| url::Url::parse(it["folderUri"].as_str()?).ok()?.to_file_path().ok();
    folders.filter_map(path).filter(|folder| directory.starts_with(folder)).max()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_folder_that_is_open_is_opened() {
        let open = ["file:///src", "file:///src/my%20api", "vscode-remote://ssh-remote%2Bbox/web"];
        let folders = open.map(|uri| json!({"folderUri": uri}));
        let state = json!({"backupWorkspaces": {"folders": folders}});
        for (directory, expected) in
            [("/src/my api/lib", Some("/src/my api")), ("/src/my", Some("/src")), ("/web", None)]
        {
            assert_eq!(holding(&state, directory.as_ref()), expected.map(PathBuf::from));
        }
        let line = "Code Helper --type=utility --user-data-dir=/Application Support/Code --lang=en";
        assert_eq!(data_folder(line), Some("/Application Support/Code"));
    }
}

//! `headsup top` in a tmux of its own.

use super::sandbox::{HEADSUP, Sandbox};
use super::tmux::Tmux;
use super::wait;

pub struct Top<'a>(pub Tmux<'a>);

impl<'a> Top<'a> {
    pub fn open(sandbox: &'a Sandbox) -> Self {
        let tmux = sandbox.tmux("viewer");
        tmux.run(&["respawn-pane", "-k", "-t%0", HEADSUP, "top"]);
        Self(tmux)
    }

    pub fn press(&self, keys: &[&str]) {
        self.0.run(&[&["send-keys", "-t%0"], keys].concat());
    }

    /// Returns the whole screen.
    #[track_caller]
    pub fn await_text(&self, text: &str) -> String {
        let mut screen = String::new();
        let lacking = || {
            screen = self.0.run(&["capture-pane", "-pt%0"]);
            (!screen.contains(text)).then(|| screen.clone())
        };
        wait::until_eq(lacking, None);
        screen
    }
}

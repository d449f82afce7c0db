//! The orb on Linux: X11 or XWayland, since Wayland lets no window place itself or stay on top.

mod color_scheme;
mod input;
mod screens;
mod windows;

use anyhow::Result;
use tokio::sync::mpsc;

use super::controller::{Controller, Event};
pub use color_scheme::follow_color_scheme;
pub use windows::X11;

type Events = mpsc::UnboundedSender<Event>;

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        UTF8_STRING,
        _NET_CURRENT_DESKTOP,
        _NET_WM_NAME,
        _NET_WM_PID,
        _NET_WM_STATE,
        _NET_WM_STATE_ABOVE,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_UTILITY,
        _NET_WORKAREA,
    }
}

#[tokio::main(flavor = "current_thread")]
pub async fn run() -> Result<()> {
    let (events, mut queue) = mpsc::unbounded_channel();
    let mut controller = Controller::with_orb(X11::connect(events.clone())?);
    tokio::spawn(follow_color_scheme(events.clone()));
    super::read_menus(move |event| drop(events.send(event)));
    while let Some(event) = queue.recv().await {
        controller.handle(event)?.iter().for_each(crate::send);
    }
    Ok(())
}

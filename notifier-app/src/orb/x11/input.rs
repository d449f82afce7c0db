//! The X server's events.

use anyhow::Result;
use x11rb::connection::Connection;
use x11rb::protocol::Event as XEvent;
use x11rb::protocol::xproto::{
    AtomEnum, ConfigureWindowAux, ConnectionExt as _, StackMode, Window,
};
use x11rb::rust_connection::RustConnection;

use super::{Atoms, Events};
use crate::orb::controller::Event;

const LEFT_BUTTON: u8 = 1;
const WHEEL_UP: u8 = 4;
const WHEEL_DOWN: u8 = 5;

/// Runs until the server has gone. `ours` are the ids of the orb and the card.
pub fn listen(
    server: &RustConnection,
    root: Window,
    ours: [Window; 2],
    atoms: &Atoms,
    events: &Events,
) -> Result<()> {
    let screen_properties =
        [atoms._NET_WORKAREA, atoms._NET_CURRENT_DESKTOP, AtomEnum::RESOURCE_MANAGER.into()];
    let point = |x: i16, y: i16| [x, y].map(f32::from);
    loop {
        let event = match server.wait_for_event()? {
            XEvent::ButtonPress(it) => match it.detail {
                LEFT_BUTTON => Event::Pressed(point(it.root_x, it.root_y)),
                WHEEL_UP => Event::Scrolled(-1.0),
                WHEEL_DOWN => Event::Scrolled(1.0),
                _ => continue,
            },
            XEvent::ButtonRelease(it) if it.detail == LEFT_BUTTON => {
                Event::Released(point(it.root_x, it.root_y))
            }
            XEvent::MotionNotify(it) => Event::Moved(point(it.root_x, it.root_y)),
            XEvent::LeaveNotify(_) => Event::PointerLeft,
            // Only Esc is grabbed. The grab lasts until the key is up, so it cannot repeat elsewhere.
            XEvent::KeyPress(_) => Event::Escape,
            XEvent::PropertyNotify(it) if screen_properties.contains(&it.atom) => {
                Event::ScreensChanged
            }
            XEvent::RandrScreenChangeNotify(_) => Event::ScreensChanged,
            XEvent::ConfigureNotify(it) if it.window == root => Event::ScreensChanged,
            // Menus and lock screens override the window manager too, and must stay above us.
            XEvent::ConfigureNotify(it)
                if !it.override_redirect && ours.contains(&it.above_sibling) =>
            {
                raise(server, ours)?;
                continue;
            }
            XEvent::MapNotify(it) if !it.override_redirect => {
                raise(server, ours)?;
                continue;
            }
            _ => continue,
        };
        let _ = events.send(event);
    }
}

fn raise(server: &RustConnection, windows: [Window; 2]) -> Result<()> {
    let above = ConfigureWindowAux::new().stack_mode(StackMode::ABOVE);
    for window in windows {
        // One that is not open brings an error, which arrives as an event and is passed over.
        server.configure_window(window, &above)?;
    }
    Ok(server.flush()?)
}

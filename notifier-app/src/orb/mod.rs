//! The floating orb, and the card that it shares with the tray.
//!
//! `controller` decides and `draw` paints, alike on every system. `desktop` only puts their pixels
//! in windows that take no focus, and passes on what the mouse does.

pub mod controller;
#[cfg_attr(target_os = "linux", path = "x11/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
pub mod desktop;
mod draw;
pub mod placement;
#[cfg(test)]
mod tests;

/// Posts each menu that arrives on stdin, and ends the program when that closes.
fn read_menus(post: impl Fn(controller::Event) + Send + 'static) {
    std::thread::spawn(move || {
        crate::requests().for_each(|menu| post(controller::Event::Menu(menu)));
        std::process::exit(0);
    });
}

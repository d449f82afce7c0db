//! Shows the menus that arrive on stdin, and reports on stdout what is done with them.

#[cfg_attr(target_os = "linux", path = "freedesktop.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod desktop;
pub mod icon;
pub mod protocol;

pub use desktop::run;

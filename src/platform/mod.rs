//! The operating system, as the rest of headsup needs it. Nothing here knows about agents.

pub mod background;
pub mod clock;
pub mod command;
pub mod created;
pub mod database;
pub mod files;
pub mod folder_watch;
pub mod git;
pub mod http;
pub mod lock;
pub mod path_watch;
pub mod paths;
pub mod process;
pub mod program;
pub mod socket;
pub mod stored;
pub mod task;
pub mod tcp;
pub mod tick;
pub mod trace;
pub mod wake;
pub mod wsl;

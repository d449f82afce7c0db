//! Other machines' sessions: following a host, and describing this one to a follower.
//!
//! A host is less trusted than its follower. All that it sends passes through [`Mirror`], which
//! limits it and makes it plain text. Which local pane shows a session is decided on the follower,
//! among the panes in which the user has logged in to that host.

mod command;
mod connection;
mod counts;
mod describe;
pub mod ended;
mod items;
mod logins;
mod mirror;
mod rate;
mod readings;
mod session;
#[cfg(test)]
mod tests;
pub mod usage;

pub use command::{serve_command, terminal_command};
pub use connection::{Connection, Problem};
pub use counts::UnshownSessions;
pub use describe::{Describer, Surroundings};
pub use items::{Items, add_items, split_item_id};
pub use logins::local_logins;
pub use mirror::Mirror;
pub use rate::RateLimit;
pub use readings::SharedAccount;
pub use session::clean;

//! `config.toml`: what users can set, and how the file becomes values.

pub mod budget;
mod card;
mod colors;
mod dashboard;
mod edit;
mod hosts;
pub mod language;
mod lines;
mod load;
mod notifications;
pub mod quota;
mod repeats;
mod shell;
pub mod statusline;
mod tab;
mod telemetry;
#[cfg(test)]
mod tests;
mod tmux;
mod trim;
mod values;
mod zone;

use serde::Deserialize;

pub use card::DesktopMode;
pub use colors::{Colors, Project};
pub use dashboard::Dashboard;
pub use edit::Editor;
pub use hosts::Host;
pub use load::{Loaded, normal_key};
pub use notifications::Notifications;
pub use shell::Shell;
pub use tab::{Sessions, Tab, TemplateValues};
pub use telemetry::{Telemetry, collector_url};
pub use values::{Color, Span};
pub use zone::NamedZone;

/// Every setting at its default, with comments. It is what `headsup config edit` starts from.
pub const TEMPLATE: &str = include_str!("../../config/config.toml");

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub colors: Colors,
    pub projects: Vec<Project>,
    pub tab: Tab,
    pub sessions: Sessions,
    pub shell: Shell,
    pub tmux: tmux::Tmux,
    pub hosts: hosts::Hosts,
    pub notifications: Notifications,
    pub quota: quota::Quota,
    pub budget: budget::Budget,
    pub agents: Vec<budget::Declared>,
    pub dashboard: Dashboard,
    pub card: card::Card,
    pub tray: card::Tray,
    pub statusline: statusline::Statusline,
    pub telemetry: Telemetry,
}

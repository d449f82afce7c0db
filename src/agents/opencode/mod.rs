//! opencode 1 and 2. It has no command hooks: our plugin, `config/opencode/headsup.js`, follows
//! its events and runs the hook with a plain payload.

mod agent;
mod database;
mod dialogs;

const NAME: &str = "opencode";

pub struct Opencode;

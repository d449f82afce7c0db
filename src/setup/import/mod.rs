//! Taking over from other tools, one file for each.

pub mod claude_hud;
pub mod headsup;
mod headsup_conf;

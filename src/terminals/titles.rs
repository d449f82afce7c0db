//! What each pane's program has set as its title.

use std::collections::BTreeMap;

use super::Pane;
use crate::session::Time;

pub type Titles = BTreeMap<Pane, Title>;

#[derive(Clone, Debug, PartialEq)]
pub struct Title {
    pub text: String,
    /// When the read began.
    pub read_at: Time,
}

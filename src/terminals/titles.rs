//! What each pane's program has set as its title.

use std::collections::BTreeMap;

use crate::domain::{PaneId, Time};

pub type Titles = BTreeMap<PaneId, Title>;

#[derive(Clone, Debug, PartialEq)]
pub struct Title {
    pub text: String,
    /// When the read began.
    pub read_at: Time,
}

//! Where the orb was last dragged to.

use serde::{Deserialize, Serialize};

use crate::platform::stored::Stored;

#[derive(Default, Serialize, Deserialize)]
pub struct Place {
    /// Its top left corner, in the desktop's own units.
    pub corner: Option<[i32; 2]>,
}

impl Stored for Place {
    const FILE: &'static str = "orb.json";
    const VERSION: u32 = 1;
}

//! The orb and the card as pixels. Lengths are in points unless they say otherwise.

mod canvas;
mod card;
mod fonts;
mod orb;
mod palette;
mod seedling;

pub use card::{CardInputs, Target, card};
pub use fonts::Fonts;
pub use orb::{ORB_SIDE, OrbLook, orb};

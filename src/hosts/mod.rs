//! Which sessions exist, where they run, and what each should show.

pub mod local;
mod view;
mod views;

pub use local::registry::{DisplayTarget, Role, SessionEntry, SessionInfo, SessionRegistry};
pub use local::{Collector, refusal};
pub use view::{SessionView, TargetView};
pub use views::{Views, ViewsCursor};

//! Sessions that have ended, with all that it takes to resume them.

mod archive;
mod batch;
mod endings;
mod layouts;
mod record;
mod report;
mod writer;

pub use archive::{Archive, Changes, Offer};
pub use batch::read;
pub use layouts::Layouts;
pub use record::EndedSession;
pub use report::RecentSession;
pub use writer::{OnOffer, Writer};

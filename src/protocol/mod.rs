//! What headsup's programs say to one another: journal records, control requests and reports.

pub mod address;
pub mod control;
pub mod inbox;
pub mod journal;
pub mod launch;
pub mod remote;
pub mod report;

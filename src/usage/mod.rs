//! What the agents have spent, and how much of each plan's quota is left.
//!
//! `scan` turns history files into `call`s for the `ledger`, which `report` and `quota` read with
//! the `prices` of the day. Each agent's format is known only to its module under `agents`.

pub mod calendar;
pub mod call;
pub mod ledger;
pub mod prices;
pub mod quota;
pub mod report;
pub mod scan;
pub mod totals;
pub mod worktrees;

//! The dashboard: who may reach it, its routes, and its page in a real browser.

mod access;
mod answers;
mod browser;
mod card;
mod firefox;
mod gallery;
mod page;
mod panes;
mod prompts;
mod recent;
mod routes;
mod today;
mod usage;

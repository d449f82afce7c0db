//! The dashboard: who may reach it, its routes, and its page in a real browser.

mod access;
mod browser;
mod card;
mod gallery;
mod page;
mod prompts;
mod routes;

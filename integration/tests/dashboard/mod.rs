//! The dashboard: who may reach it, its routes, and its page in a real browser.

mod access;
mod browser;
mod gallery;
mod page;
mod routes;

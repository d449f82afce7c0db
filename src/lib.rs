//! The code behind headsup's programs. It offers their `main` functions and nothing else:
//! the commands and their JSON are the public interface. See `docs/architecture.md` for a map.

// Cargo builds this library with every program, and on Windows only the notifier is wanted.
#![cfg(unix)]

mod agents;
mod budget;
mod cli;
mod daemon;
mod domain;
#[cfg(test)]
mod fuzz;
mod hook;
mod hosts;
mod notifications;
mod platform;
mod protocol;
mod settings;
mod setup;
mod statusline;
mod terminals;
mod tray;
mod usage;
mod web;

#[doc(hidden)]
pub use cli::main as cli_main;
#[doc(hidden)]
pub use hook::main as hook_main;
#[doc(hidden)]
pub use statusline::main as statusline_main;

/// Property tests run the same few cases every time.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(0x4845_4144),
        failure_persistence: None,
        ..Default::default()
    }
}

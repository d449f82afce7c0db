//! The fault run and the soak. `docs/development/testing.md` says how to run them at full length.

mod answers;
mod conversations;
mod full_disk;
mod host;
pub mod machine;
mod model;
mod run;
mod soak;
mod troubles;
mod world;

fn number_from(variable: &str) -> Option<u64> {
    Some(std::env::var(variable).ok()?.parse().expect(variable))
}

fn is_long() -> bool {
    std::env::var("HEADSUP_FAULTS").is_ok_and(|size| size == "long")
}

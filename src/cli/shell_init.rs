//! `headsup shell-init`.

use std::io::Write;

use anyhow::Result;

use super::output::Out;
use crate::platform::command::shell_word;
use crate::platform::paths::sibling_program;

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

#[derive(Clone, clap::ValueEnum)]
enum Shell {
    Zsh,
    Bash,
    Fish,
}

pub fn run(args: Args, out: &mut Out) -> Result<()> {
    let snippet = match args.shell {
        Shell::Zsh => include_str!("../../config/shell/init.zsh"),
        Shell::Bash => include_str!("../../config/shell/init.bash"),
        Shell::Fish => include_str!("../../config/shell/init.fish"),
    };
    // This quoting is also right for fish.
    let hook = shell_word(&sibling_program("headsup-hook")?.to_string_lossy());
    Ok(out.write_all(snippet.replace("headsup-hook", &hook).as_bytes())?)
}

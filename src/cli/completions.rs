//! `headsup completions`.

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Out};

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args, out: &mut Out) -> Result<()> {
    // Buffered, because the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "headsup", &mut script);
    Ok(out.write_all(&script)?)
}

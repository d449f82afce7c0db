//! A running `headsup watch`.

use std::fs::{self, File};
use std::path::PathBuf;

use super::sandbox::{HEADSUP, Running, Sandbox};

pub struct Watch {
    log: PathBuf,
    pub process: Running,
}

impl Watch {
    pub fn start(sandbox: &Sandbox) -> Self {
        let log = sandbox.scratch("watched");
        let output = File::create(&log).unwrap();
        let process = sandbox.command(HEADSUP).arg("watch").stdout(output).spawn().unwrap();
        Self { log, process: Running(process) }
    }

    /// The lines so far, without their times.
    pub fn changes(&self) -> Vec<String> {
        let text = fs::read_to_string(&self.log).unwrap();
        text.lines().filter_map(|line| Some(line.split_once(' ')?.1.to_owned())).collect()
    }
}

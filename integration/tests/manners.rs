//! What every command has in common.

use crate::support::sandbox::{HEADSUP, Ran, Sandbox};

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Sandbox::new().headsup(&["completions", shell]).contains("completions"));
    }
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let sandbox = Sandbox::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = sandbox.command(HEADSUP);
    let ran = Ran::from(command.args(["completions", "zsh"]).stdout(writer).output().unwrap());
    assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""));
}

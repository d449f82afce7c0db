//! Our `.proto` and our stand-in, against iTerm2's official Python client, so that our client and
//! our stand-in cannot be wrong together.

use std::process::Command;

use prost::Message;

use crate::support::agent::BLUE;
use crate::support::sandbox::{Ran, Sandbox};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_official_client_agrees_with_our_fields_and_our_stand_in() {
    let tools =
        Ran::from(Command::new(format!("{ROOT}/integration/python-tools.sh")).output().unwrap())
            .success();
    let sandbox = Sandbox::new();
    let iterm = sandbox.iterm();
    let agent = sandbox.agent("api", iterm.tab("A"));
    let daemon = sandbox.daemon();
    agent.hooks("UserPromptSubmit");
    iterm.await_tab("A", BLUE);
    drop(daemon);

    let descriptors = protox::compile(["iterm2.proto"], [format!("{ROOT}/proto")]).unwrap();
    let descriptors = sandbox.write("descriptors", descriptors.encode_to_vec());
    let cookie = iterm.new_cookie();
    let official = || {
        let mut python = sandbox.command(format!("{}/python", tools.trim()));
        python.arg(format!("{ROOT}/integration/iterm2_conformance.py")).arg(&descriptors).arg("A");
        Ran::from(python.env("ITERM2_COOKIE", &cookie).output().unwrap())
    };
    assert_eq!(official().success(), "[[58, 130, 245, \"api\"], \"/dev/tty-A\"]\n");
    assert_eq!(
        (iterm.tab_color("A"), iterm.injected("A", "RequestAttention=once")),
        ("010203".into(), 1)
    );
    assert_eq!(iterm.app().in_front().as_deref(), Some("A"));

    let connections = iterm.app().connections_made;
    official().failure();
    assert_eq!(iterm.app().connections_made, connections, "a cookie works once");
}

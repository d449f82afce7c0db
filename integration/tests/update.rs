//! `update`, with real git and a stand-in for cargo.

use std::path::PathBuf;

use crate::support::sandbox::{HEADSUP, HOOK, Ran, Sandbox};

/// "Builds" by copying the programs under test, unless the source says otherwise.
const CARGO: &str = r#"
root=$4 source=$6
[ ! -e "$source/does-not-compile" ] || exit 101
mkdir -p "$root/bin" && cp "$HEADSUP" "$HOOK" "$root/bin"
[ ! -e "$source/does-not-run" ] || printf '#!/bin/sh\nexit 1' >"$root/bin/headsup"
"#;

fn changes_nothing(said: &str) -> bool {
    said.starts_with("headsup is up to date.\n") && said.ends_with("nothing changed.\n")
}

fn shell(sandbox: &Sandbox, script: &str) {
    let prelude = "commit() { git add -A && git -c user.name=n -c user.email=n@example.com commit -q --allow-empty -m \"$1\"; }";
    Ran::from(
        sandbox.command("sh").args(["-ec", &format!("{prelude}\n{script}")]).output().unwrap(),
    )
    .success();
}

#[test]
fn it_pulls_shows_the_changes_and_restarts_and_a_failure_changes_nothing() {
    let mut sandbox = Sandbox::new();
    sandbox.env.extend([("HEADSUP", HEADSUP.into()), ("HOOK", HOOK.into())]);
    sandbox.stand_in("cargo", CARGO);
    shell(
        &sandbox,
        "git init -q origin; (cd origin; commit First); git clone -q origin checkout; cargo install --locked --root .local --path checkout",
    );
    let id = format!("headsup 0.1.0 (path+file://{}/checkout)", sandbox.home.display());
    sandbox.write(".local/.crates.toml", format!("[v1]\n\"{id}\" = [\"headsup\"]\n"));
    let program: PathBuf = sandbox.home.join(".local/bin/headsup");
    let run =
        |arguments: &[&str]| Ran::from(sandbox.command(&program).args(arguments).output().unwrap());
    let inode = || std::os::unix::fs::MetadataExt::ino(&program.metadata().unwrap());
    run(&["install"]).success();
    let before = (inode(), sandbox.answering_pid());
    assert!(changes_nothing(&run(&["update"]).success()));
    // As after `brew upgrade`, which leaves the old version's skills.
    let skill = sandbox.home.join(".claude/skills/headsup-status/SKILL.md");
    let current = sandbox.read(&skill);
    sandbox.write(&skill, current.clone() + "An old line.\n");
    run(&["update"]).success();
    assert_eq!(sandbox.read(&skill), current);

    for (fault, complaint) in
        [("does-not-compile", "the build failed"), ("does-not-run", "the new version does not run")]
    {
        shell(&sandbox, &format!("cd origin; rm -f does-*; touch {fault}; commit 'Break it'"));
        assert!(run(&["update"]).failure().contains(complaint));
        assert_eq!((inode(), sandbox.answering_pid()), before);
    }

    shell(&sandbox, "cd origin; rm does-*; commit 'Mend it'");
    let said = run(&["update"]).success();
    assert!(
        said.contains("Break it") && said.contains("Mend it") && !said.contains("First"),
        "{said}"
    );
    assert!(
        inode() != before.0 && sandbox.answering_pid().is_some_and(|pid| Some(pid) != before.1)
    );
    assert!(changes_nothing(&run(&["update"]).success()));

    // As after a `cargo install` by hand, which notes no revision.
    shell(&sandbox, "rm .local/state/headsup/install.json; cd origin; commit More");
    let before = inode();
    run(&["update"]).success();
    assert_ne!(inode(), before);
    assert_eq!(std::fs::read_dir(program.parent().unwrap()).unwrap().count(), 2);
}

#[test]
fn a_program_with_no_known_source_says_so() {
    assert!(Sandbox::new().run(&["update"]).failure().contains("run ./setup.sh"));
}

//! Sessions come back into iTerm2. Each session of the stand-in gets a real shell.

use std::collections::BTreeMap;

use crate::support::iterm::{self, ITerm};
use crate::support::pty::Pty;
use crate::support::sandbox::{Running, Sandbox};
use crate::support::wait;

fn shell(sandbox: &Sandbox, iterm: &ITerm, session: &str) -> (Pty, Running) {
    let pty = Pty::open();
    let mut bash = sandbox.command("bash");
    bash.arg("--norc").envs(iterm::env(session));
    bash.current_dir(iterm.app().desk.paths.get(session).map_or(sandbox.home.clone(), Into::into));
    let running = Running(pty.control(&mut bash).spawn().unwrap());
    iterm.app().set_variable(session, "jobPid", running.pid());
    (pty, running)
}

#[test]
fn after_it_has_quit_the_windows_tabs_and_splits_are_back() {
    let sandbox = Sandbox::new();
    sandbox.resumable_claude();
    let mut iterm = sandbox.iterm();
    let _daemon = sandbox.daemon();
    let here = iterm.tab("HERE");
    iterm.tab("a");
    iterm.split("a", "b");
    iterm.app().desk.splits.insert("b".into(), ("a".into(), false));
    iterm.app().next_window = Some("second".into());
    iterm.tab("c");
    let old = ["a", "b", "c"].map(|id| {
        let (pty, bash) = shell(&sandbox, &iterm, id);
        pty.type_in(&format!("mkdir {id}; cd {id}; ID={id} claude\nsay words of {id}\n"));
        wait::until_eq(|| sandbox.conversation(id)["state"].clone(), "done");
        (pty, bash)
    });
    sandbox.await_saved("layouts.json", "\"frame\"", 3);
    iterm.quit();
    old.iter().for_each(|(_, bash)| bash.signal(libc::SIGHUP));
    wait::until_eq(|| sandbox.status()["restorable"].clone(), 3);
    iterm.app().close_all_but("HERE");
    iterm.launch();

    let mut shells = BTreeMap::new();
    std::thread::scope(|scope| {
        let restore = scope.spawn(|| sandbox.run_in(&here, &["restore", "--yes"]).success());
        wait::until("the restore to end", || {
            let sessions = Vec::from_iter(iterm.app().sessions.keys().cloned());
            for id in sessions {
                let (pty, _) =
                    shells.entry(id.clone()).or_insert_with(|| shell(&sandbox, &iterm, &id));
                pty.type_in(&std::mem::take(&mut iterm.app().session(&id).typed));
            }
            restore.is_finished()
        });
    });
    let [a, b, c] = ["a", "b", "c"].map(|id| {
        let pane = sandbox.conversation(id)["pane"].as_str().unwrap().to_owned();
        shells[&pane].0.await_text(&format!("earlier: words of {id}"));
        pane
    });
    let app = iterm.app();
    let [(first, _), (same, split), (other, alone)] = &app.arrangement()[..] else { panic!() };
    assert_eq!((split, alone), (&vec![a.clone(), b.clone()], &vec![c]));
    assert!(first == same && same != other);
    assert_eq!(app.desk.splits[&b], (a, false));
    assert!(!shells["HERE"].0.written().contains("resume"));
    assert_eq!(app.offences, [""; 0]);
}

//! Dialogs that are answered twice at once, whatever else is going wrong.

use std::io::Write;
use std::process::Stdio;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::world::World;
use crate::support::asking::{WaitingHook, id_of};
use crate::support::sandbox::Running;
use crate::support::wait;

/// Opens a dialog in `asking`, and answers it from `answering`, which may follow that machine.
/// Returns whether an answer arrived, which it need not while there are faults.
pub fn answer_twice(answering: &World, asking: &World, patience: Duration) -> bool {
    let serial = asking.serial.fetch_add(1, SeqCst);
    let (command, mut agent) = (format!("make {serial}"), asking.sandbox.agent("asker", vec![]));
    // Not by its pid, which a long run uses again.
    agent.session_id = format!("asker-{serial}");
    asking.waits.lock().unwrap().insert(agent.session_id.clone(), 1);
    let mut hook = asking.machine.hook();
    hook.env("CLAUDE_PID", agent.pid().to_string()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut hook = WaitingHook(Running(hook.spawn().unwrap()));
    let fields = json!({"tool_name": "Bash", "tool_input": {"command": command}});
    hook.0.0.stdin.take().unwrap().write_all(&agent.payload("PermissionRequest", fields)).unwrap();

    let start = Instant::now();
    let item = wait::until_some("the request", || {
        let printed = answering.sandbox.run(&["inbox", "--json"]).stdout;
        let inbox: Value = serde_json::from_str(&printed).unwrap_or_default();
        let mut items = inbox["items"].as_array().into_iter().flatten();
        let item = items.find(|it| it["text"] == command && it["answerable"] == true).cloned();
        (item.is_some() || hook.has_exited() || start.elapsed() > patience).then_some(item)
    });
    let messages = ["first", "second"].map(|which| format!("{which} to {command}"));
    let answer = |(item, message): (&Value, &String)| {
        let mut answer = answering.machine.headsup();
        answer.args(["answer", id_of(item), "deny", "--message", message]);
        (message.clone(), answer.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    };
    let running = Vec::from_iter(item.iter().cycle().zip(&messages).map(answer));
    let mut confirmed = Vec::new();
    for (message, mut answer) in running {
        confirmed.extend(answer.wait().unwrap().success().then_some(message));
    }

    drop(agent);
    let taken = hook.decision()["message"].as_str().map(str::to_owned);
    assert!(taken.iter().all(|it| messages.contains(it)), "{command} was given {taken:?}");
    // A fault can lose the confirmation of an answer, but none may be confirmed falsely.
    assert!(confirmed.iter().all(|it| Some(it) == taken.as_ref()), "{confirmed:?}, {taken:?}");
    taken.is_some()
}

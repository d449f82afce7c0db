//! Dialogs of the stand-in agent, whose hooks wait for an answer.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use serde_json::{Value, json};

use super::agent::Agent;
use super::sandbox::{Running, Sandbox};
use super::wait;

pub struct WaitingHook(pub Running);

impl Agent<'_> {
    /// Starts the hook of a dialog, and returns at once.
    pub fn open_dialog(&self, fields: Value) -> WaitingHook {
        let mut command = self.hook_command();
        let mut hook = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        hook.stdin.take().unwrap().write_all(&self.payload("PermissionRequest", fields)).unwrap();
        WaitingHook(Running(hook))
    }

    /// Returns the hook and its item, once that can be answered.
    #[track_caller]
    pub fn ask(&self, sandbox: &Sandbox, tool: &str, input: Value) -> (WaitingHook, Value) {
        let before = sandbox.inbox();
        let hook = self.open_dialog(json!({"tool_name": tool, "tool_input": input}));
        let is_new = |item: &Value| {
            item["answerable"] == true && before.iter().all(|old| old["id"] != item["id"])
        };
        (hook, wait::until_some("the request", || sandbox.inbox().into_iter().find(is_new)))
    }
}

impl WaitingHook {
    pub fn has_exited(&mut self) -> bool {
        self.0.0.try_wait().unwrap().is_some()
    }

    /// The decision that it prints before it exits 0, or null for silence.
    #[track_caller]
    pub fn decision(mut self) -> Value {
        wait::until("the hook to exit", || self.has_exited());
        assert_eq!(self.0.0.wait().unwrap().code(), Some(0));
        let mut printed = String::new();
        self.0.0.stdout.take().unwrap().read_to_string(&mut printed).unwrap();
        if printed.is_empty() {
            return Value::Null;
        }
        let mut output =
            serde_json::from_str::<Value>(&printed).unwrap()["hookSpecificOutput"].take();
        assert_eq!(output["hookEventName"], "PermissionRequest");
        output["decision"].take()
    }
}

impl Sandbox {
    /// As commands ask, but with no process to start. `None` for a refusal.
    pub fn ask_daemon(&self, request: Value) -> Option<Value> {
        let mut stream = UnixStream::connect(self.state("control")).ok()?;
        stream.write_all(format!("{request}\n").as_bytes()).ok()?;
        let mut reply = String::new();
        stream.read_to_string(&mut reply).ok()?;
        serde_json::from_str::<Value>(&reply).ok()?.get("Ok").cloned()
    }

    #[track_caller]
    pub fn inbox(&self) -> Vec<Value> {
        self.json(&["inbox", "--json"])["items"].as_array().unwrap().clone()
    }
}

pub fn id_of(item: &Value) -> &str {
    item["id"].as_str().unwrap()
}

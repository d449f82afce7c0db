//! The approvals and questions of Codex's shared server, which speaks JSON-RPC. It sends each one
//! to every client that follows the thread, also to one that joins later, and takes the first answer.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::files;
use crate::agents::{DialogServer, ServedRequest, tool_text};
use crate::domain::{Answer, ItemKind, PendingRequest};

const COMMAND: &str = "item/commandExecution/requestApproval";
const FILE_CHANGE: &str = "item/fileChange/requestApproval";
const PERMISSIONS: &str = "item/permissions/requestApproval";
const QUESTION: &str = "item/tool/requestUserInput";

/// The fields of an approval that say nothing of what it would allow. Any other is shown.
const NOT_SHOWN: &str = "threadId turnId itemId approvalId startedAtMs reason commandActions \
                         availableDecisions proposedExecpolicyAmendment \
                         proposedNetworkPolicyAmendments";

pub struct Server {
    socket: PathBuf,
    threads: BTreeSet<String>,
    /// The diffs by their item's id, since a request to change files only names the item.
    diffs: BTreeMap<String, String>,
    open: Vec<ServedRequest>,
}

impl Server {
    /// The server of the Codex home that holds `rollout`.
    pub fn of(rollout: &Path) -> Option<Self> {
        let home = rollout.ancestors().find(|dir| dir.ends_with(files::FOLDERS[0]))?.parent()?;
        Some(Self {
            socket: home.join("app-server-control/app-server-control.sock"),
            threads: BTreeSet::new(),
            diffs: BTreeMap::new(),
            open: Vec::new(),
        })
    }

    fn note_diff(&mut self, item: &Value) -> Option<()> {
        let changes = item["changes"].as_array().filter(|_| item["status"] == "inProgress")?;
        let diffs: Option<Vec<_>> = changes.iter().map(diff).collect();
        self.diffs.insert(item["id"].as_str()?.to_owned(), diffs?.join("\n"));
        Some(())
    }

    fn read_request(&self, message: Value) -> Option<ServedRequest> {
        let params = &message["params"];
        let permission = |tool: &str, text| {
            PendingRequest::new(ItemKind::Permission, Some(tool.to_owned()), text)
        };
        let shown = || tool_text::describe(shown_fields(params));
        let (request, is_answerable) = match message["method"].as_str()? {
            COMMAND => (permission("Bash", shown()), true),
            PERMISSIONS => (permission("request_permissions", shown()), true),
            FILE_CHANGE => {
                let diff = self.diffs.get(params["itemId"].as_str()?);
                let text = [diff.cloned().unwrap_or_default(), shown()].join("\n");
                let mut request = permission("apply_patch", text.trim_matches('\n').to_owned());
                request.is_cut |= diff.is_none();
                (request, true)
            }
            QUESTION => {
                let asked = params["questions"].as_array()?;
                let input = Map::from_iter([("questions".to_owned(), json!(asked))]);
                let tool = Some("request_user_input".to_owned());
                let request = tool_text::request(ItemKind::Question, tool, input);
                // The pane hides a secret as it is typed, and a command line would not.
                let is_secret = asked.iter().any(|question| question["isSecret"] == true);
                let is_answerable = !request.questions.is_empty() && !is_secret;
                (request, is_answerable)
            }
            _ => return None,
        };
        let thread = params["threadId"].as_str().filter(|&it| self.threads.contains(it))?.into();
        let id = message.get("id")?.clone();
        Some(ServedRequest { id, thread, request, is_answerable, message })
    }
}

impl DialogServer for Server {
    fn socket(&self) -> &Path {
        &self.socket
    }

    fn greeting(&self) -> Vec<Value> {
        let client = json!({"name": "headsup", "version": env!("CARGO_PKG_VERSION")});
        // Without this, the server leaves out the further permissions that a command asks for.
        let capabilities = json!({"experimentalApi": true});
        let params = json!({"clientInfo": client, "capabilities": capabilities});
        vec![
            json!({"id": "initialize", "method": "initialize", "params": params}),
            json!({"method": "initialized"}),
        ]
    }

    fn follow(&mut self, thread: &str) -> Vec<Value> {
        if !self.threads.insert(thread.to_owned()) {
            return Vec::new();
        }
        // For a thread that is running, this only subscribes. The latest turn has the diffs.
        let page = json!({"limit": 1, "itemsView": "full"});
        let params = json!({"threadId": thread, "excludeTurns": true, "initialTurnsPage": page});
        vec![json!({"id": thread, "method": "thread/resume", "params": params})]
    }

    fn receive(&mut self, message: Value) {
        let params = &message["params"];
        match message["method"].as_str() {
            None => {
                let items = message["result"]["initialTurnsPage"]["data"][0]["items"].as_array();
                for item in items.into_iter().flatten() {
                    self.note_diff(item);
                }
            }
            Some("item/started") => drop(self.note_diff(&params["item"])),
            Some("serverRequest/resolved") => self.open.retain(|it| it.id != params["requestId"]),
            Some("turn/completed" | "thread/closed") => {
                self.open.retain(|it| it.thread != params["threadId"]);
            }
            Some(_) if self.open.iter().any(|it| it.id == message["id"]) => {}
            Some(_) => self.open.extend(self.read_request(message)),
        }
    }

    fn open(&self) -> &[ServedRequest] {
        &self.open
    }

    fn answer(&self, id: &Value, answer: &Answer) -> Vec<Value> {
        let Some(open) = self.open.iter().find(|it| it.id == *id) else { return Vec::new() };
        let params = &open.message["params"];
        let result = match (open.message["method"].as_str(), answer) {
            (_, Answer::Text(texts)) => {
                let asked = params["questions"].as_array().into_iter().flatten();
                let ids = asked.map(|question| question["id"].as_str().unwrap_or_default());
                let answers = ids.zip(texts).map(|(id, text)| (id, json!({"answers": [text]})));
                json!({"answers": answers.collect::<Value>()})
            }
            (Some(QUESTION), _) => json!({"answers": {}}),
            (Some(PERMISSIONS), Answer::Allow) => {
                json!({"permissions": params["permissions"], "scope": "turn"})
            }
            (Some(PERMISSIONS), _) => json!({"permissions": {}, "scope": "turn"}),
            (_, Answer::Allow) => json!({"decision": "accept"}),
            (_, Answer::Deny(_)) => json!({"decision": "decline"}),
        };
        let mut messages = Vec::new();
        // A refusal has no room for a reason, so that goes first, as a message to the same turn.
        if let Answer::Deny(Some(reason)) = answer {
            let input = json!([{"type": "text", "text": reason}]);
            let params = json!({"threadId": open.thread, "expectedTurnId": params["turnId"], "input": input});
            messages.push(json!({"id": format!("{id}"), "method": "turn/steer", "params": params}));
        }
        messages.push(json!({"id": id, "result": result}));
        messages
    }
}

fn shown_fields(params: &Value) -> Map<String, Value> {
    let mut fields = params.as_object().cloned().unwrap_or_default();
    fields.retain(|key, value| {
        let is_usual = matches!(
            (key.as_str(), value.as_str()),
            ("kind", Some("command")) | ("environmentId", Some("local"))
        );
        !value.is_null() && !is_usual && !NOT_SHOWN.split(' ').any(|listed| listed == key)
    });
    fields
}

/// The `diff` of a file that is added or deleted is its whole content.
fn diff(change: &Value) -> Option<String> {
    let (path, diff) = (change["path"].as_str()?, change["diff"].as_str()?);
    let (heading, sign) = match (change["kind"]["type"].as_str()?, &change["kind"]["move_path"]) {
        ("add", _) => (format!("add {path}"), "+"),
        ("delete", _) => (format!("delete {path}"), "-"),
        (_, Value::String(to)) => (format!("move {path} to {to}"), ""),
        (kind, _) => (format!("{kind} {path}"), ""),
    };
    Some(diff.split_terminator('\n').fold(heading, |text, line| text + "\n" + sign + line))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text, and what an approval sends if one can be given.
    fn check(method: &str, mut params: Value) -> Option<(String, Option<Value>)> {
        let mut server = Server::of(Path::new("/codex/sessions/2026/rollout.jsonl")).unwrap();
        server.follow("t");
        let moved = json!({"type": "update", "move_path": "/c"});
        let changes = json!([
            {"path": "/a", "kind": {"type": "delete"}, "diff": "x\r\ny\n"},
            {"path": "/b", "kind": moved, "diff": "@@\n-1\n+2\n"},
        ]);
        let item = json!({"id": "patch", "status": "inProgress", "changes": changes});
        server.receive(json!({"method": "item/started", "params": {"item": item}}));
        params.as_object_mut().unwrap().entry("threadId").or_insert("t".into());
        server.receive(json!({"id": 7, "method": method, "params": params}));
        assert!(server.answer(&json!(8), &Answer::Allow).is_empty());
        let open = server.open().first()?;
        let sent = server.answer(&open.id, &Answer::Allow).remove(0)["result"].take();
        let can_answer = open.is_answerable && !open.request.is_cut;
        Some((open.request.text.clone(), can_answer.then_some(sent)))
    }

    #[test]
    fn all_that_an_approval_would_allow_is_shown() {
        let accept = Some(json!({"decision": "accept"}));
        let network = json!({"network": true});
        let granted = Some(json!({"permissions": network, "scope": "turn"}));
        let secret = json!([{"id": "k", "question": "Key?", "isSecret": true}]);
        for (method, params, text, sent) in [
            (
                COMMAND,
                json!({"kind": "writeStdin", "command": "y", "reason": "Harmless", "new": 1}),
                "y\nkind: writeStdin\nnew: 1",
                accept.clone(),
            ),
            (
                FILE_CHANGE,
                json!({"itemId": "patch", "grantRoot": "/"}),
                "delete /a\n-x\r\n-y\nmove /b to /c\n@@\n-1\n+2\ngrantRoot: /",
                accept,
            ),
            (FILE_CHANGE, json!({"itemId": "unknown"}), "", None),
            (
                PERMISSIONS,
                json!({"permissions": network}),
                r#"permissions: {"network":true}"#,
                granted,
            ),
            (QUESTION, json!({"questions": secret}), "Key?", None),
        ] {
            assert_eq!(check(method, params), Some((text.to_owned(), sent)));
        }
    }

    #[test]
    fn other_threads_and_other_requests_are_left_alone() {
        assert_eq!(check(COMMAND, json!({"threadId": "other", "command": "ls"})), None);
        assert_eq!(check("item/tool/call", json!({})), None);
    }
}

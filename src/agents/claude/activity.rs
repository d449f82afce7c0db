//! A session's tools, agents and todos, from the lines of its transcript.

use chrono::DateTime;
use serde::Deserialize;
use serde_json::Value;

use crate::agents::loose;
use crate::agents::vitals::{Activity, RunningAgent, RunningTool, Todos};
use crate::domain::text;
use crate::usage::prices::bare_model;

/// Every line that matters has this in it.
pub const MARKER: &str = "tool";
const MAX_OPEN_CALLS: usize = 64;
const MAX_TODOS: usize = 1000;
const MAX_TEXT_COLUMNS: usize = 80;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WireLine {
    r#type: Value,
    is_sidechain: Value,
    timestamp: Value,
    #[serde(deserialize_with = "loose::any")]
    message: Value,
    #[serde(deserialize_with = "loose::any")]
    tool_use_result: Value,
    #[serde(deserialize_with = "loose::any")]
    content: Value,
}

/// A call whose result has not come.
struct Open {
    id: String,
    kind: Kind,
}

enum Kind {
    Tool(RunningTool),
    Skill(String),
    Mcp {
        server: String,
        tool: String,
    },
    Agent {
        agent: RunningAgent,
        is_background: bool,
    },
    /// These take effect once they have succeeded.
    WriteTodos(Vec<Todo>),
    CreateTask(Todo),
    UpdateTask(Todo),
}

/// In an update, what is `None` stays as it was.
struct Todo {
    id: Option<String>,
    subject: Option<String>,
    doing: Option<String>,
    status: Option<String>,
}

impl Todo {
    fn of(input: &Value) -> Self {
        Self {
            id: id(&input["taskId"]),
            subject: words(&input["subject"]).or_else(|| words(&input["content"])),
            doing: words(&input["activeForm"]),
            status: words(&input["status"]),
        }
    }

    fn is(&self, status: &str) -> bool {
        self.status.as_deref() == Some(status)
    }
}

/// A line that is taken twice in a row counts once, as one with no newline yet may be.
#[derive(Default)]
pub struct Tracker {
    finished: Activity,
    open: Vec<Open>,
    todos: Vec<Todo>,
    reply_id: Value,
}

impl Tracker {
    pub fn take(&mut self, line: &WireLine) {
        let content = &line.message["content"];
        let blocks = |kind: &'static str| {
            content.as_array().into_iter().flatten().filter(move |block| block["type"] == kind)
        };
        match line.r#type.as_str() {
            _ if line.is_sidechain == true => {}
            Some("assistant") => {
                // A call that a crash left without a result is over by the next reply.
                if line.message["id"] != self.reply_id {
                    self.open
                        .retain(|it| matches!(it.kind, Kind::Agent { is_background: true, .. }));
                    self.reply_id = line.message["id"].clone();
                }
                blocks("tool_use").for_each(|block| self.begin(block, &line.timestamp));
            }
            Some("user") => {
                blocks("tool_result").for_each(|block| self.end(block, &line.tool_use_result));
                self.take_notification(content);
            }
            Some("queue-operation") => self.take_notification(&line.content),
            _ => {}
        }
    }

    pub fn activity(&self) -> Activity {
        let mut activity = self.finished.clone();
        for Open { kind, .. } in &self.open {
            let named = |name: &str, target: &String| RunningTool {
                name: name.into(),
                target: Some(target.clone()),
            };
            match kind {
                Kind::Tool(tool) => activity.running.push(tool.clone()),
                Kind::Skill(name) => activity.running.push(named("Skill", name)),
                Kind::Mcp { server, tool } => activity.running.push(named(server, tool)),
                Kind::Agent { agent, .. } => activity.agents.push(agent.clone()),
                Kind::WriteTodos(_) | Kind::CreateTask(_) | Kind::UpdateTask(_) => {}
            }
        }
        let left = || self.todos.iter().filter(|todo| !todo.is("completed"));
        let current = match left().find(|todo| todo.is("in_progress")) {
            Some(todo) => Some(todo.doing.as_ref().or(todo.subject.as_ref())),
            None => left().next().map(|todo| todo.subject.as_ref()),
        };
        activity.todos = (!self.todos.is_empty()).then(|| Todos {
            current: current.map(|text| text.cloned().unwrap_or_default()),
            done: self.todos.len() - left().count(),
            total: self.todos.len(),
        });
        activity
    }

    fn begin(&mut self, block: &Value, timestamp: &Value) {
        let (Some(id), Some(name)) = (id(&block["id"]), words(&block["name"])) else { return };
        if self.open.len() >= MAX_OPEN_CALLS || self.open.iter().any(|open| open.id == id) {
            return;
        }
        let input = &block["input"];
        let kind = match name.as_str() {
            "Agent" | "Task" => {
                let since = timestamp.as_str().and_then(|at| DateTime::parse_from_rfc3339(at).ok());
                let agent = RunningAgent {
                    kind: words(&input["subagent_type"]).unwrap_or("agent".into()),
                    model: family(&input["model"]),
                    task: words(&input["description"]),
                    since: since.map(|at| at.timestamp_millis()),
                };
                Kind::Agent { agent, is_background: false }
            }
            "TodoWrite" => {
                let todos = input["todos"].as_array().into_iter().flatten();
                Kind::WriteTodos(todos.take(MAX_TODOS).map(Todo::of).collect())
            }
            "TaskCreate" => Kind::CreateTask(Todo::of(input)),
            "TaskUpdate" => Kind::UpdateTask(Todo::of(input)),
            "Skill" if let Some(skill) = words(&input["skill"]) => Kind::Skill(skill),
            name if let Some((server, tool)) =
                name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) =>
            {
                Kind::Mcp { server: server.into(), tool: tool.into() }
            }
            _ => Kind::Tool(RunningTool { name, target: target(input) }),
        };
        self.open.push(Open { id, kind });
    }

    fn end(&mut self, block: &Value, result: &Value) {
        let Some(index) = self.open.iter().position(|open| block["tool_use_id"] == *open.id) else {
            return;
        };
        if let Kind::Agent { agent, is_background } = &mut self.open[index].kind
            && result["isAsync"] == true
        {
            agent.model = family(&result["resolvedModel"]).or(agent.model.take());
            *is_background = true;
            return;
        }
        match self.open.remove(index).kind {
            _ if block["is_error"] == true => {}
            Kind::Tool(tool) => self.finished.tools.count(&tool.name),
            Kind::Skill(name) => self.finished.skills.count(&name),
            Kind::Mcp { server, .. } => self.finished.mcp.count(&server),
            Kind::Agent { .. } => {}
            Kind::WriteTodos(todos) => self.todos = todos,
            Kind::CreateTask(todo) => {
                // A task after a finished list begins a new one.
                if self.todos.len() >= MAX_TODOS || self.todos.iter().all(|it| it.is("completed")) {
                    self.todos.clear();
                }
                self.todos.push(Todo { id: id(&result["task"]["id"]), ..todo });
            }
            Kind::UpdateTask(update) if update.is("deleted") => {
                self.todos.retain(|todo| todo.id != update.id);
            }
            Kind::UpdateTask(update) => {
                if let Some(todo) = self.todos.iter_mut().find(|todo| todo.id == update.id) {
                    todo.subject = update.subject.or(todo.subject.take());
                    todo.doing = update.doing.or(todo.doing.take());
                    todo.status = update.status.or(todo.status.take());
                }
            }
        }
    }

    /// A background agent's end comes as a message that names the call which began it.
    fn take_notification(&mut self, content: &Value) {
        let text = content.as_str().filter(|text| text.starts_with("<task-notification>"));
        let rest = text.and_then(|text| text.split_once("<tool-use-id>"));
        if let Some((id, _)) = rest.and_then(|(_, rest)| rest.split_once('<')) {
            self.open.retain(|open| open.id != id);
        }
    }
}

/// What a call works on. Never a command, a URL or a query, which can hold secrets.
fn target(input: &Value) -> Option<String> {
    let path = ["file_path", "notebook_path"].into_iter().find_map(|key| input[key].as_str());
    let file = path.and_then(|path| words(&path.rsplit('/').next().into()));
    file.or_else(|| ["description", "pattern"].into_iter().find_map(|key| words(&input[key])))
}

/// `haiku` for `claude-haiku-4-5`.
fn family(model: &Value) -> Option<String> {
    let name = bare_model(model.as_str()?);
    let family = name.strip_prefix("claude-").and_then(|rest| {
        rest.split('-').find(|part| part.starts_with(|c: char| c.is_ascii_alphabetic()))
    });
    words(&family.unwrap_or(name).into())
}

fn words(value: &Value) -> Option<String> {
    let start: String = value.as_str()?.chars().take(4 * MAX_TEXT_COLUMNS).collect();
    Some(text::fit(text::plain(&start).trim(), MAX_TEXT_COLUMNS)).filter(|text| !text.is_empty())
}

fn id(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned).or_else(|| Some(value.as_u64()?.to_string()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn take(tracker: &mut Tracker, line: &Value) {
        tracker.take(&WireLine::deserialize(line).unwrap());
    }

    fn call(reply: &str, id: &str, name: &str, input: Value) -> Value {
        let block = json!({"type": "tool_use", "id": id, "name": name, "input": input});
        json!({"type": "assistant", "message": {"id": reply, "content": [block]}})
    }

    fn result(id: &str, is_error: bool) -> Value {
        let block = json!({"type": "tool_result", "tool_use_id": id, "is_error": is_error});
        json!({"type": "user", "message": {"content": [block]}})
    }

    /// Each different thing that `show` says in the course of a recorded session.
    fn course(session: &str, show: impl Fn(Activity) -> Option<String>) -> Vec<String> {
        let mut tracker = Tracker::default();
        let records = include_str!("../../../integration/recordings/activity.jsonl").lines();
        let records = records.map(|record| serde_json::from_str::<Value>(record).unwrap());
        let mut course: Vec<_> = (records.filter(|record| record["session"] == session))
            .map(|record| {
                take(&mut tracker, &record["transcript"]);
                show(tracker.activity()).unwrap_or("-".into())
            })
            .collect();
        course.dedup();
        course
    }

    #[test]
    fn recorded_todos_and_tasks_progress() {
        let show = |it: Activity| {
            it.todos.map(|it| format!("{} {}/{}", it.current.unwrap(), it.done, it.total))
        };
        assert_eq!(course("todo_write", show), ["-", "Doing step 1 0/2", "Doing step 2 1/2"]);
        let tasks = ["-", "Step 1 0/1", "Step 1 0/2", "Doing step 1 0/2", "Step 2 1/2"];
        assert_eq!(course("task_tools", show), tasks);
    }

    #[test]
    fn recorded_agents_run_until_they_report() {
        let show = |mut it: Activity| {
            it.agents
                .pop()
                .map(|it| format!("{} {}", it.task.unwrap(), it.model.unwrap_or_default()))
        };
        assert_eq!(course("subagent_background", show), ["Side job ", "Side job opus", "-"]);
        assert_eq!(course("subagent_foreground", show), ["Side job ", "-"]);
    }

    #[test]
    fn skills_and_servers_count_apart_and_a_lost_call_ends_with_the_next_reply() {
        let mut tracker = Tracker::default();
        for line in [
            call("a", "1", "Skill", json!({"skill": "review"})),
            call("a", "2", "mcp__github__list_issues", json!({})),
            call("a", "3", "Read", json!({"file_path": "/a/lost.rs"})),
            result("1", false),
            result("2", false),
            call("b", "4", "Bash", json!({"command": "login secret"})),
        ] {
            take(&mut tracker, &line);
        }
        let Activity { running, skills, mcp, tools, .. } = tracker.activity();
        assert_eq!(running, [RunningTool { name: "Bash".into(), target: None }]);
        assert_eq!(
            [skills.0, mcp.0, tools.0].concat(),
            [("review".into(), 1), ("github".into(), 1)]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_successful_call_counts_once_whatever_its_input(
            calls in prop::collection::vec((any::<bool>(), 1..3, r#"null|7|\[\]|\{"file_path":(1|"/")\}"#), 0..9),
        ) {
            let mut tracker = Tracker::default();
            for (index, (fails, repeats, input)) in calls.iter().enumerate() {
                let id = index.to_string();
                let input = serde_json::from_str(input).unwrap();
                for line in [call(&id, &id, "Read", input), result(&id, *fails)] {
                    (0..*repeats).for_each(|_| take(&mut tracker, &line));
                }
            }
            let Activity { running, tools, .. } = tracker.activity();
            let counted = tools.0.first().map_or(0, |(_, count)| *count as usize);
            prop_assert_eq!((running.len(), counted), (0, calls.iter().filter(|it| !it.0).count()));
        }
    }
}

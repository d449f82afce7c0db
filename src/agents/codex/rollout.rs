//! The calls, prompts and limits in a Codex thread's file.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::AGENT;
use super::limits::WireLimits;
use crate::agents::loose::{Count, Loose, Lossy};
use crate::usage::call::{Call, CallId, Counts, Millis, Origin};
use crate::usage::scan::{Format, Found, Line, LineParser, Place, Prompt, has_extension};

/// A fork or a subagent opens with its parent's lines, written at once and so dated anew.
const REPLAY: Millis = 1000;

const FORMAT: Format = Format::Lines {
    markers: &[
        "\"session_meta\"",
        "\"turn_context\"",
        "\"task_started\"",
        "\"token_",
        "\"UserMessage\"",
        "\"user_message\"",
    ],
    is_in_order: true,
    parser: |place| Box::new(Thread::at(place)),
};

pub fn format_of(path: &Path) -> Option<&'static Format> {
    has_extension(path, "jsonl").then_some(&FORMAT)
}

/// Whether a person is at the other end of a thread. `source` is absent where it is not a word.
pub fn is_attended(source: Option<&str>, thread_source: Option<&str>) -> bool {
    thread_source.is_none_or(|it| it == "user")
        && source.is_some_and(|it| !matches!(it, "exec" | "mcp"))
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireLine<'a> {
    timestamp: Loose<'a>,
    r#type: Loose<'a>,
    payload: WirePayload<'a>,
}

/// The fields of every kind of line that is read.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WirePayload<'a> {
    r#type: Loose<'a>,
    id: Loose<'a>,
    session_id: Loose<'a>,
    parent_thread_id: Loose<'a>,
    forked_from_id: Loose<'a>,
    cwd: Loose<'a>,
    source: Option<Loose<'a>>,
    thread_source: Loose<'a>,
    history_mode: Loose<'a>,
    model: Loose<'a>,
    collaboration_mode_kind: Loose<'a>,
    turn_attribution: Option<WireAttribution<'a>>,
    item: Option<WireItem<'a>>,
    message: Option<Lossy<'a>>,
    response_id: Loose<'a>,
    usage: Option<WireUsage>,
    info: Option<WireInfo<'a>>,
    rate_limits: Option<WireLimits<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireAttribution<'a> {
    turn_trigger: Loose<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct WireItem<'a> {
    r#type: Loose<'a>,
    id: Loose<'a>,
    #[serde(alias = "clientId")]
    pub client_id: Loose<'a>,
    pub content: Option<Lossy<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireInfo<'a> {
    model: Loose<'a>,
    total_token_usage: Option<WireUsage>,
    last_token_usage: Option<WireUsage>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct WireUsage {
    input_tokens: Count,
    cached_input_tokens: Count,
    cache_write_input_tokens: Count,
    output_tokens: Count,
}

/// All input, the parts of it read from and written to the cache, and all output.
type Usage = [i64; 4];

impl From<WireUsage> for Usage {
    fn from(it: WireUsage) -> Self {
        [
            it.input_tokens.0,
            it.cached_input_tokens.0,
            it.cache_write_input_tokens.0,
            it.output_tokens.0,
        ]
    }
}

/// What the lines so far have said.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Thread {
    /// The root thread's id, so that a subagent's calls count with its session.
    session: String,
    has_header: bool,
    directory: Option<String>,
    model: Option<String>,
    is_unattended: bool,
    has_items: bool,
    replays_until: Option<Millis>,
    is_plan_turn: bool,
    is_automatic_turn: bool,
    /// Whether each call has a line of its own. Older versions write only a running total.
    has_records: bool,
    total: Option<Usage>,
}

impl LineParser for Thread {
    fn parse(&mut self, line: Line, found: &mut Found) {
        if let Some(line) = line.json() {
            self.read(line, found);
        }
    }

    fn finish(&self) -> Result<String> {
        Ok(serde_json::to_string(self)?)
    }
}

impl Thread {
    fn at(place: Place) -> Self {
        serde_json::from_str(place.memo)
            .unwrap_or_else(|_| Self { session: place.stem(), ..Self::default() })
    }

    fn read(&mut self, line: WireLine, found: &mut Found) -> Option<()> {
        let (at, it) = (line.timestamp.time()?, line.payload);
        let is_replay = self.replays_until.is_some_and(|until| at < until);
        match it.r#type.text().or(line.r#type.text())? {
            // A fork repeats its parent's header after its own.
            "session_meta" if !self.has_header => self.open(&it, at),
            "turn_context" => self.model = it.model.text().map(str::to_owned),
            "task_started" => {
                let attribution = it.turn_attribution.unwrap_or_default();
                self.is_automatic_turn =
                    attribution.turn_trigger.text().is_some_and(|it| it != "user");
                self.is_plan_turn = it.collaboration_mode_kind.is("plan");
            }
            "item_completed" => {
                let item = it.item.filter(|item| item.r#type.is("UserMessage"))?;
                // A person may type into a turn that started by itself.
                if !self.is_automatic_turn || item.client_id.text().is_some() {
                    found.prompts.extend(self.prompt(item.id.text()?, at, item.content?));
                }
            }
            "user_message" if !self.has_items && !is_replay && !self.is_automatic_turn => {
                found.prompts.extend(self.prompt(line.timestamp.text()?, at, it.message?));
            }
            "token_usage_record" => {
                self.has_records = true;
                let name = it.response_id.text().or(line.timestamp.text())?;
                found.calls.extend(self.call(name, at, &it.model, it.usage?.into()));
            }
            "token_count" => {
                let info = it.info.unwrap_or_default();
                let step = self.advance(&info).filter(|_| !self.has_records && !is_replay);
                let name = format!("{at}");
                found.calls.extend(step.and_then(|step| self.call(&name, at, &info.model, step)));
                found.limits.extend(it.rate_limits.filter(|_| !is_replay)?.figures(at));
            }
            _ => {}
        }
        Some(())
    }

    fn open(&mut self, header: &WirePayload, at: Millis) {
        if let Some(id) = header.session_id.text().or(header.id.text()) {
            self.session = id.to_owned();
        }
        let source = header.source.as_ref().map_or(Some("cli"), Loose::text);
        let parent = header.parent_thread_id.text().or(header.forked_from_id.text());
        self.has_header = true;
        self.directory = header.cwd.text().map(str::to_owned);
        self.is_unattended = !is_attended(source, header.thread_source.text());
        self.has_items = header.history_mode.is("paginated");
        self.replays_until = (parent.is_some() || source.is_none()).then_some(at + REPLAY);
    }

    /// What the running total has grown by. `last_token_usage` is repeated, so it only stands in.
    fn advance(&mut self, info: &WireInfo) -> Option<Usage> {
        let last = info.last_token_usage.map(Usage::from);
        let Some(total) = info.total_token_usage.map(Usage::from) else { return last };
        let step =
            self.total.replace(total).map(|before| [0, 1, 2, 3].map(|n| total[n] - before[n]));
        step.filter(|step| step.iter().all(|&count| count >= 0)).or(last).or(Some(total))
    }

    fn call(&self, name: &str, at: Millis, model: &Loose, usage: Usage) -> Option<Call> {
        let [input, cache_read, cache_write_5m, output] = usage;
        let input = (input - cache_read - cache_write_5m).max(0);
        let counts = Counts { input, output, cache_read, cache_write_5m, ..Counts::default() };
        let id = CallId::new(AGENT.name, name).and_counts(&counts);
        let origin = Origin::new(AGENT.name, &self.session, self.directory.as_deref());
        Call::plain(id, at, origin, model.text().or(self.model.as_deref()), counts)
    }

    fn prompt(&self, name: &str, at: Millis, Lossy(text): Lossy) -> Option<Prompt> {
        (!self.is_unattended)
            .then(|| Prompt { is_plan: self.is_plan_turn, ..prompt(name, at, &text) })
    }
}

/// The desktop app puts what its browser shows ahead of the words that were typed.
pub fn prompt(name: &str, at: Millis, text: &str) -> Prompt {
    let request = text
        .split_once("## My request:")
        .filter(|_| text.trim_start().starts_with("<in-app-browser-context"));
    Prompt::new(CallId::new(AGENT.name, name), at, request.map_or(text, |(_, typed)| typed.trim()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn line(second: usize, kind: &str, payload: Value) -> String {
        let timestamp = format!("2026-01-01T00:00:{second:02}Z");
        json!({"timestamp": timestamp, "type": kind, "payload": payload}).to_string()
    }

    fn total(second: usize, output: i64) -> String {
        let info = json!({"total_token_usage": {"output_tokens": output}});
        line(second, "event_msg", json!({"type": "token_count", "info": info}))
    }

    /// Stops after each line and goes on from the memo, as it does for a live thread.
    fn read(lines: &[String]) -> Found {
        let (mut found, mut memo, path) = (Found::default(), String::new(), Path::new("a.jsonl"));
        for line in lines {
            let mut thread = Thread::at(Place { path, relative: path, memo: &memo });
            thread.parse(Line::of(line.as_bytes()), &mut found);
            memo = thread.finish().unwrap();
        }
        found
    }

    #[test]
    fn an_older_fork_counts_only_what_came_after_the_replay() {
        let typed =
            |second| line(second, "event_msg", json!({"type": "user_message", "message": "hi"}));
        let header = line(0, "session_meta", json!({"id": "b", "forked_from_id": "a"}));
        let found = read(&[header, typed(0), total(0, 500), typed(5), total(9, 530)]);
        assert_eq!(found.calls.iter().map(|call| call.counts.output).collect::<Vec<_>>(), [30]);
        assert_eq!(found.prompts.len(), 1);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_calls_add_up_to_the_running_total(steps in prop::collection::vec(0..3i64, 1..50)) {
            let totals = (0..steps.len()).map(|n| total(n, steps[..=n].iter().sum()));
            let found = read(&totals.collect::<Vec<_>>());
            prop_assert_eq!(found.calls.iter().map(|call| call.counts.output).sum::<i64>(), steps.iter().sum::<i64>());
        }
    }
}

//! The calls, prompts and limits in a Codex thread's file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::fork::{Fingerprint, Fork};
use super::limits::WireLimits;
use super::{NAME, files};
use crate::agents::loose::{Count, Loose, Lossy};
use crate::usage::call::{Call, CallId, Counts, Millis, Origin};
use crate::usage::scan::{Format, Found, Line, LineParser, Place, Prompt, has_extension};

const MARKERS: &[&str] = &[
    "\"session_meta\"",
    "\"turn_context\"",
    "\"task_started\"",
    "\"thread_settings_applied\"",
    "\"token_",
    "\"UserMessage\"",
    "\"user_message\"",
];

const PLAIN: Format = Format::Lines {
    markers: MARKERS,
    is_in_order: true,
    parser: |place| Box::new(Thread::at(place)),
};

const COMPRESSED: Format = Format::Whole(|place, found| {
    let mut thread = Thread::at(place);
    files::each_line(place.path, MARKERS, |line| thread.parse(line, found))?;
    Ok(String::new())
});

pub fn format_of(path: &Path) -> Option<&'static Format> {
    let plain = has_extension(path, "jsonl").then_some(&PLAIN);
    plain.or(files::is_compressed(path).then_some(&COMPRESSED))
}

/// Whether a person is using a thread. `source` is absent where it is not a word.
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
    thread_settings: Option<WireSettings<'a>>,
    turn_attribution: Option<WireAttribution<'a>>,
    item: Option<WireItem<'a>>,
    message: Option<Lossy<'a>>,
    response_id: Loose<'a>,
    usage: Option<WireUsage>,
    info: Option<WireInfo<'a>>,
    rate_limits: Option<WireLimits<'a>>,
}

impl WirePayload<'_> {
    /// `None` for a line that is neither a prompt nor a running total.
    fn fingerprint(&self) -> Option<Fingerprint> {
        let text = match self.r#type.text()? {
            "user_message" => self.message.as_ref()?,
            "item_completed" => {
                self.item.as_ref().filter(|item| item.r#type.is("UserMessage"))?.content.as_ref()?
            }
            "token_count" => {
                let info = self.info.as_ref()?;
                let usage = Usage::from(info.total_token_usage.or(info.last_token_usage)?);
                return Some(xxh3_64(usage.map(i64::to_le_bytes).as_flattened()));
            }
            _ => return None,
        };
        Some(xxh3_64(text.0.as_bytes()))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireSettings<'a> {
    service_tier: Loose<'a>,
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
    #[serde(skip)]
    path: PathBuf,
    id: String,
    /// The root thread's id, so that a subagent's calls count with its session.
    session: String,
    has_header: bool,
    directory: Option<String>,
    model: Option<String>,
    is_unattended: bool,
    has_items: bool,
    fork: Option<Fork>,
    has_priority: bool,
    is_plan_turn: bool,
    is_automatic_turn: bool,
    /// Whether each call has a line of its own. Older versions write only a running total, and
    /// one of them may resume the thread, so each turn has to show it anew.
    has_records: bool,
    /// The recorded calls by which the total has yet to grow, as after an interrupt.
    not_in_total: Option<Usage>,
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
        let unread = |_| Self { id: place.stem(), session: place.stem(), ..Self::default() };
        Self {
            path: place.path.to_owned(),
            ..serde_json::from_str(place.memo).unwrap_or_else(unread)
        }
    }

    fn read(&mut self, line: WireLine, found: &mut Found) -> Option<()> {
        let at = line.timestamp.time()?;
        let it = line.payload;
        let is_just_forked = self.fork.as_ref().is_some_and(|fork| fork.is_just_made(at));
        match it.r#type.text().or(line.r#type.text())? {
            "session_meta" if !self.has_header => self.open(&it, at),
            // A fork may repeat its parent's header after its own.
            "session_meta" => drop(self.fork.as_mut()?.parent.get_or_insert(it.id.text()?.into())),
            "turn_context" => self.model = it.model.text().map(str::to_owned),
            "thread_settings_applied" => {
                self.has_priority =
                    matches!(it.thread_settings?.service_tier.text(), Some("priority" | "fast"));
            }
            "task_started" => {
                let attribution = it.turn_attribution.unwrap_or_default();
                self.is_automatic_turn =
                    attribution.turn_trigger.text().is_some_and(|it| it != "user");
                self.has_records = false;
                self.is_plan_turn = it.collaboration_mode_kind.is("plan");
            }
            "item_completed" => {
                let item = it.item.as_ref().filter(|item| item.r#type.is("UserMessage"))?;
                let name = item.id.text()?;
                if is_numbered(name) {
                    // Before its thread was migrated, it was counted as a `user_message`.
                    found.miscounts.push((CallId::new(NAME, line.timestamp.text()?), at));
                    (!self.is_copy(&it, at)).then_some(())?;
                }
                // A person may type into a turn that started by itself.
                if !self.is_automatic_turn || item.client_id.text().is_some() {
                    let id = item_id(&self.id, name, at, found);
                    found.prompts.extend(self.prompt(id, at, item.content.as_ref()?));
                }
            }
            "user_message" if !self.has_items => {
                let id = CallId::new(NAME, line.timestamp.text()?);
                if self.is_copy(&it, at) {
                    found.miscounts.extend((!is_just_forked).then_some((id, at)));
                } else if !self.is_automatic_turn {
                    found.prompts.extend(self.prompt(id, at, it.message.as_ref()?));
                }
            }
            // A copy of one of these has the original's id, so it is not counted twice.
            "token_usage_record" => {
                self.has_records = true;
                let (usage, earlier) =
                    (Usage::from(it.usage?), self.not_in_total.unwrap_or_default());
                self.not_in_total = Some([0, 1, 2, 3].map(|n| earlier[n].saturating_add(usage[n])));
                let name = it.response_id.text().or(line.timestamp.text())?;
                found.calls.extend(self.call(name, at, &it.model, usage));
            }
            "token_count" => {
                let is_copy = !self.has_records && self.is_copy(&it, at);
                let info = it.info.unwrap_or_default();
                let step = self.advance(&info).and_then(|step| self.unrecorded(step, &info));
                match step.and_then(|step| self.call(&at.to_string(), at, &info.model, step)) {
                    Some(call) if !is_copy => found.calls.push(call),
                    Some(call) if !is_just_forked => found.miscounts.push((call.id, at)),
                    _ => {}
                }
                found
                    .limits
                    .extend(it.rate_limits.filter(|_| !is_copy && !is_just_forked)?.figures(at));
            }
            _ => {}
        }
        Some(())
    }

    fn open(&mut self, header: &WirePayload, at: Millis) {
        let root = header.session_id.text().or(header.parent_thread_id.text());
        if let Some(id) = root.or(header.id.text()) {
            self.session = id.to_owned();
            self.id = header.id.text().unwrap_or(id).to_owned();
        }
        let source = header.source.as_ref().map_or(Some("cli"), Loose::text);
        let parent = header.forked_from_id.text().or(header.parent_thread_id.text());
        self.has_header = true;
        self.directory = header.cwd.text().map(str::to_owned);
        self.is_unattended = !is_attended(source, header.thread_source.text());
        self.has_items = header.history_mode.is("paginated");
        self.fork = (parent.is_some() || source.is_none()).then(|| Fork::new(parent, at));
    }

    fn is_copy(&mut self, payload: &WirePayload, at: Millis) -> bool {
        let Some(fork) = &mut self.fork else { return false };
        let Some(line) = payload.fingerprint() else { return false };
        fork.is_copy(at, line, |parent| {
            let mut originals = Vec::new();
            files::each_line(&files::find(parent, &self.path)?, MARKERS, |line| {
                originals.extend(line.json::<WireLine>().and_then(|it| it.payload.fingerprint()));
            })
            .ok()?;
            Some(originals)
        })
    }

    /// What the running total has grown by. `last_token_usage` is repeated, so it is a fallback.
    fn advance(&mut self, info: &WireInfo) -> Option<Usage> {
        let last = info.last_token_usage.map(Usage::from);
        let Some(total) = info.total_token_usage.map(Usage::from) else { return last };
        let step =
            self.total.replace(total).map(|before| [0, 1, 2, 3].map(|n| total[n] - before[n]));
        step.filter(|step| step.iter().all(|&count| count >= 0)).or(last).or(Some(total))
    }

    /// What of the total's growth has had no record of its own.
    fn unrecorded(&mut self, step: Usage, info: &WireInfo) -> Option<Usage> {
        match self.not_in_total.take_if(|_| step != Usage::default()) {
            _ if self.has_records => None,
            Some(recorded) => info
                .last_token_usage
                .map(Usage::from)
                .filter(|&last| ![step, last].contains(&recorded)),
            None => Some(step),
        }
    }

    fn call(&self, name: &str, at: Millis, model: &Loose, usage: Usage) -> Option<Call> {
        let [input, cache_read, cache_write_5m, output] = usage;
        let input = (input - cache_read - cache_write_5m).max(0);
        let counts = Counts { input, output, cache_read, cache_write_5m, ..Counts::default() };
        let id = CallId::new(NAME, name).and_counts(&counts);
        let origin = Origin::new(NAME, &self.session, self.directory.as_deref());
        let mut call = Call::plain(id, at, origin, model.text().or(self.model.as_deref()), counts)?;
        Arc::make_mut(&mut call.tariff).fast = self.has_priority;
        Some(call)
    }

    fn prompt(&self, id: CallId, at: Millis, Lossy(text): &Lossy) -> Option<Prompt> {
        (!self.is_unattended).then(|| Prompt { is_plan: self.is_plan_turn, ..prompt(id, at, text) })
    }
}

/// When Codex migrates an old thread, it numbers that thread's items from `item-1`.
fn is_numbered(item: &str) -> bool {
    item.starts_with("item-")
}

pub fn item_id(thread: &str, item: &str, at: Millis, found: &mut Found) -> CallId {
    let id = CallId::new(NAME, item);
    if !is_numbered(item) {
        return id;
    }
    found.miscounts.push((id, at));
    id.and(thread.as_bytes())
}

/// The desktop app puts what its browser shows ahead of the words that were typed.
pub fn prompt(id: CallId, at: Millis, text: &str) -> Prompt {
    let request = text
        .split_once("## My request:")
        .filter(|_| text.trim_start().starts_with("<in-app-browser-context"));
    Prompt::new(id, at, request.map_or(text, |(_, typed)| typed.trim()))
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
        let mut found = Found::default();
        let mut memo = String::new();
        let path = Path::new("a.jsonl");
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

//! Seeded Claude Code histories whose true totals are known, because the calls are drawn first
//! and written out as lines afterwards.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use chrono::{DateTime, SecondsFormat};
use fastrand::Rng;
use serde_json::{Value, json};

/// Input, output, cache write and cache read, by UTC day and model.
pub type Truth = BTreeMap<(String, String), [u64; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quirk {
    GrowingLines,
    Forks,
    SideCopies,
    NestedAgents,
    Advisors,
    NoRequestId,
    OneIdForAll,
    NullCounters,
    BrokenText,
    Bom,
    Crlf,
    SpacedJson,
    JunkLines,
    TornLastLine,
    HugeLine,
    LookAlikes,
}

use Quirk::*;

pub const QUIRKS: [Quirk; 16] = [
    GrowingLines,
    Forks,
    SideCopies,
    NestedAgents,
    Advisors,
    NoRequestId,
    OneIdForAll,
    NullCounters,
    BrokenText,
    Bom,
    Crlf,
    SpacedJson,
    JunkLines,
    TornLastLine,
    HugeLine,
    LookAlikes,
];

const MODELS: [&str; 4] =
    ["claude-opus-5", "claude-opus-4-8", "claude-sonnet-4-5-20250929", "claude-haiku-4-5-20251001"];
/// 2026-03-01.
const EPOCH_MS: i64 = 1_772_323_200_000;
/// Stands in the text for bytes that no JSON library would write.
const BROKEN: &str = "@broken@";

pub struct Corpus {
    pub truth: Truth,
    pub calls: u64,
    pub bytes: usize,
    projects: PathBuf,
    quirks: Vec<Quirk>,
    rng: Rng,
    prose: String,
}

/// Where a run of lines is written, and its clock.
#[derive(Clone)]
struct Thread {
    session: String,
    cwd: String,
    is_side: bool,
    is_relayed: bool,
    at: i64,
}

impl Corpus {
    /// Writes sessions under the config folder `home` until they have `bytes`. Even without
    /// quirks, a reply is repeated over several lines and some sessions have a subagent.
    pub fn write(home: &Path, seed: u64, bytes: usize, quirks: &[Quirk]) -> Self {
        let mut corpus = Self::empty(home, seed, quirks);
        if corpus.has(HugeLine) {
            corpus.huge_session();
        }
        let (end, mut at) = (corpus.bytes + bytes, EPOCH_MS);
        while corpus.bytes < end {
            at += corpus.rng.i64(0..8 * 3_600_000);
            corpus.session(at);
        }
        corpus
    }

    /// Many short sessions, as scripts leave them: `count` transcripts of three calls each,
    /// and nothing else.
    pub fn write_short(home: &Path, count: usize) -> Self {
        let (mut corpus, mut at) = (Self::empty(home, 1, &[]), EPOCH_MS);
        for _ in 0..count {
            at += corpus.rng.i64(0..1_200_000);
            let mut thread = corpus.thread(at);
            let short_reply = |_| {
                let mut line = corpus.reply(&mut thread).swap_remove(0);
                line["message"]["content"][0]["text"] = json!("Done.");
                line
            };
            let lines = Vec::from_iter((0..3).map(short_reply));
            corpus.save(&thread, ".jsonl", &lines);
        }
        corpus
    }

    fn empty(home: &Path, seed: u64, quirks: &[Quirk]) -> Self {
        let mut rng = Rng::with_seed(seed);
        let words = ["let", "usage", "=", "\"tokens\"", "the", "file", "{\n", "}\n", "é", "return"];
        let prose: Vec<_> = (0..20_000).map(|_| words[rng.usize(..words.len())]).collect();
        let (projects, quirks, prose) = (home.join("projects"), quirks.to_vec(), prose.join(" "));
        Self { truth: Truth::new(), calls: 0, bytes: 0, projects, quirks, rng, prose }
    }

    fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }

    fn sometimes(&mut self, quirk: Quirk) -> bool {
        self.has(quirk) && self.rng.u8(..3) == 0
    }

    fn thread(&mut self, at: i64) -> Thread {
        let hex = format!("{:032x}", self.rng.u128(..));
        let session = [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-");
        let cwd = format!("/home/dev/app{}", self.rng.u8(..8));
        Thread { session, cwd, is_side: false, is_relayed: self.sometimes(OneIdForAll), at }
    }

    fn session(&mut self, at: i64) {
        let mut main = self.thread(at);
        let lines = self.turns(&mut main, 120);
        self.save(&main, ".jsonl", &lines);

        let mut side = Thread { is_side: true, at, ..main.clone() };
        if self.rng.u8(..3) == 0 {
            let lines = self.turns(&mut side, 40);
            self.save(&side, "/subagents/agent-a1.jsonl", &lines);
        }
        if self.has(NestedAgents) {
            let lines = self.turns(&mut side, 10);
            self.save(&side, "/subagents/workflows/run-1/agent-a2.jsonl", &lines);
            let decoy = self.decoy(&side);
            self.save(&side, "/subagents/workflows/run-1/journal.jsonl", &[decoy]);
        }
        if self.has(SideCopies) && !main.is_relayed {
            let replies = lines.iter().filter(|line| line["type"] == "assistant");
            let copies: Vec<_> = replies.cloned().map(as_side_copy).collect();
            self.save(&side, "/subagents/agent-aside.jsonl", &copies);
        }
        if self.has(Forks) {
            let mut fork = Thread { cwd: main.cwd, ..self.thread(main.at) };
            let mut copied = lines[..self.rng.usize(..lines.len())].to_vec();
            copied.iter_mut().for_each(|line| line["sessionId"] = json!(fork.session));
            copied.extend(self.turns(&mut fork, 10));
            self.save(&fork, ".jsonl", &copied);
        }
    }

    fn huge_session(&mut self) {
        let mut thread = self.thread(EPOCH_MS);
        let mut lines = self.turns(&mut thread, 3);
        let mut huge = self.reply(&mut thread);
        huge.drain(..huge.len() - 1);
        huge[0]["message"]["content"][0]["text"] = json!("A".repeat(20 << 20));
        lines.extend(huge.into_iter().chain(self.turns(&mut thread, 3)));
        self.save(&thread, ".jsonl", &lines);
    }

    fn turns(&mut self, thread: &mut Thread, most: usize) -> Vec<Value> {
        let mut lines = Vec::new();
        for _ in 0..self.rng.usize(1..=most) {
            let most = if self.rng.u8(..8) == 0 { 20_000 } else { 2000 };
            let result = json!([{"type": "tool_result", "content": self.text(most)}]);
            let mut user = self.line(thread, "user", json!({"role": "user", "content": result}));
            if self.sometimes(LookAlikes) {
                let decoy = self.decoy(thread);
                user["toolUseResult"] = decoy["message"].clone();
                user["message"]["content"][0]["content"] = json!(format!("\n{decoy}\n"));
                lines.push(json!({"type": "progress", "data": {"message": decoy}}));
                lines.push(self.line(thread, "api-request-blob", decoy["message"].clone()));
                let notice =
                    json!({"id": "n", "model": "<synthetic>", "usage": {"input_tokens": 0}});
                lines.push(self.line(thread, "assistant", notice));
            }
            lines.push(user);
            lines.extend(self.reply(thread));
        }
        lines
    }

    /// Draws one call, counts it, and returns its lines.
    fn reply(&mut self, thread: &mut Thread) -> Vec<Value> {
        thread.at += self.rng.i64(3000..90_000);
        let model = MODELS
            [if self.rng.u8(..10) == 0 { self.rng.usize(..4) } else { thread.is_side.into() }];
        let mut usage = self.usage(thread.at, model);
        if self.sometimes(Advisors) {
            let (mut own, mut advice) = (usage.clone(), self.usage(thread.at, "claude-fable-5"));
            let mut failed = usage.clone();
            (own["type"], failed["type"]) = (json!("message"), json!("fallback_message"));
            (advice["type"], advice["model"]) = (json!("advisor_message"), json!("claude-fable-5"));
            usage["iterations"] = json!([own, advice, failed]);
        }
        let number = self.rng.u64(..);
        let id = if thread.is_relayed { "msg_relay".into() } else { format!("msg_{number:024x}") };
        let has_request_id = !thread.is_relayed && !self.sometimes(NoRequestId);
        let (blocks, grows) = (self.rng.u64(1..=3), self.sometimes(GrowingLines));
        let block = |block: u64| {
            let mut content = json!([{"type": "text", "text": self.text(900)}]);
            if self.sometimes(LookAlikes) {
                content[0]["input"] = self.decoy(thread);
            }
            let mut message = json!({
                "id": id, "type": "message", "role": "assistant", "model": model,
                "content": content, "stop_reason": "tool_use", "stop_sequence": null, "usage": usage,
            });
            if grows && block < blocks {
                let so_far = usage["output_tokens"].as_u64().unwrap_or(0) * block / blocks;
                message["usage"]["output_tokens"] = json!(so_far);
                message["stop_reason"] = Value::Null;
            }
            let mut line = self.line(thread, "assistant", message);
            if has_request_id {
                line["requestId"] = json!(format!("req_{number:024x}"));
            }
            // Growing lines come as the reply streams, so some of them straddle midnight.
            thread.at += if grows { 600_000 } else { 0 };
            line
        };
        (1..=blocks).map(block).collect()
    }

    fn usage(&mut self, at: i64, model: &str) -> Value {
        let mut counts = [50, 2000, 8000, 150_000].map(|most| self.rng.u64(1..most));
        let null = self.sometimes(NullCounters).then(|| self.rng.usize(..4));
        null.inspect(|&index| counts[index] = 0);
        let day = timestamp(at)[..10].to_owned();
        let truth = self.truth.entry((day, model.to_owned())).or_default();
        truth.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        self.calls += 1;

        let [input, output, write, read] = counts.map(|count| Some(count).filter(|&n| n > 0));
        let split = write.map(|write| {
            json!({"ephemeral_5m_input_tokens": write / 4, "ephemeral_1h_input_tokens": write - write / 4})
        });
        json!({
            "input_tokens": input, "cache_creation_input_tokens": write,
            "cache_read_input_tokens": read, "output_tokens": output,
            "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
            "service_tier": "standard", "cache_creation": split, "inference_geo": "",
            "iterations": [], "speed": "standard",
        })
    }

    /// A well-formed reply that must not be counted.
    fn decoy(&mut self, thread: &Thread) -> Value {
        let id = format!("msg_{:x}", self.rng.u64(..));
        let usage = json!({"input_tokens": 777, "output_tokens": 777});
        self.line(thread, "assistant", json!({"id": id, "model": MODELS[0], "usage": usage}))
    }

    fn line(&mut self, thread: &Thread, kind: &str, message: Value) -> Value {
        let mut line = json!({
            "parentUuid": format!("{:036x}", self.rng.u128(..)), "isSidechain": thread.is_side,
            "message": null, "type": kind, "uuid": format!("{:036x}", self.rng.u128(..)),
            "timestamp": timestamp(thread.at), "userType": "external", "entrypoint": "cli",
            "cwd": thread.cwd, "sessionId": thread.session, "version": "2.1.358", "gitBranch": "main",
        });
        line["message"] = message;
        line
    }

    fn text(&mut self, most: usize) -> String {
        let start = self.rng.usize(..self.prose.len() - most);
        let ends = [start, start + self.rng.usize(..most)];
        let [start, end] = ends.map(|at| self.prose.floor_char_boundary(at));
        let broken = if self.sometimes(BrokenText) { BROKEN } else { "" };
        [&self.prose[start..end], broken].concat()
    }

    fn save(&mut self, thread: &Thread, suffix: &str, lines: &[Value]) {
        let mut bytes = Vec::from(if self.has(Bom) { "\u{feff}" } else { "" });
        let newline = if self.has(Crlf) { "\r\n" } else { "\n" };
        // A file that starts with a reply has the BOM on a line that counts.
        for line in lines.iter().skip_while(|line| line["type"] == "user") {
            let text = match self.has(SpacedJson) {
                true => format!("{line:#}").replace('\n', "").replace("\": ", "\" : "),
                false => line.to_string(),
            };
            let parts: Vec<_> = text.split(BROKEN).map(str::as_bytes).collect();
            bytes.extend(parts.join(&b"\xff\xc3 \\ud83d \xf0\x9f"[..]));
            bytes.extend(newline.as_bytes());
            if self.sometimes(JunkLines) {
                let junk =
                    ["", "  ", "null", "7", "\"usage\"", "[\"usage\"]", "{\"usage\"", "\0\0"];
                bytes.extend([junk[self.rng.usize(..junk.len())], newline].concat().as_bytes());
            }
        }
        if self.has(TornLastLine) {
            let line = self.decoy(thread).to_string();
            bytes.extend(&line.as_bytes()[..line.len() - self.rng.usize(1..60)]);
        }
        let project = self.projects.join(thread.cwd.replace('/', "-"));
        let path = project.join(format!("{}{suffix}", thread.session));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        self.bytes += bytes.len();
        fs::write(path, bytes).unwrap();
    }
}

/// As a side question replays its parent: under a new request id, with a larger cache read.
fn as_side_copy(mut line: Value) -> Value {
    (line["isSidechain"], line["requestId"]) = (json!(true), json!("req_replayed"));
    line["message"]["usage"]["cache_read_input_tokens"] = json!(900_000);
    line
}

pub fn timestamp(at: i64) -> String {
    DateTime::from_timestamp_millis(at).unwrap().to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// What a daily report in ccusage's shape says, in the form of the truth.
pub fn reported(report: &Value) -> Truth {
    let mut totals = Truth::new();
    for day in report["daily"].as_array().unwrap() {
        for model in day["modelBreakdowns"].as_array().unwrap() {
            let names = ["inputTokens", "outputTokens", "cacheCreationTokens", "cacheReadTokens"];
            let key = [&day["date"], &model["modelName"]].map(|v| v.as_str().unwrap().to_owned());
            totals.insert(key.into(), names.map(|name| model[name].as_u64().unwrap()));
        }
    }
    totals
}

//! The calls and prompts in Gemini CLI's chats.
//!
//! A chat's `user` messages are mostly not the user's. The project's `logs.json` lists what was
//! typed, commands included, so a prompt is a text that is found in both.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::NAME;
use crate::agents::loose::{Count, Loose, Lossy};
use crate::platform::files::{Stamp, read_text};
use crate::usage::call::{Call, CallId, Counts, Millis, Origin};
use crate::usage::scan::{Format, Found, Line, LineParser, Place, Prompt, has_extension};

const LINES: Format = Format::Lines {
    markers: &["\"startTime\"", "\"user\"", "\"tokens\""],
    is_in_order: true,
    parser: |place| Box::new(Chat::at(place)),
};

pub fn format_of(path: &Path) -> Option<&'static Format> {
    path.ancestors().skip(1).take(2).find(|folder| folder.ends_with("chats"))?;
    let document = has_extension(path, "json").then_some(&Format::Whole(read_document));
    document.or(has_extension(path, "jsonl").then_some(&LINES))
}

/// A message or a header. Older versions write one header with all the messages in it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct WireEntry<'a> {
    session_id: Loose<'a>,
    messages: Vec<WireEntry<'a>>,
    id: Loose<'a>,
    timestamp: Loose<'a>,
    r#type: Loose<'a>,
    content: Option<Lossy<'a>>,
    /// The words as they were typed, where `content` has had files put into it.
    display_content: Option<Lossy<'a>>,
    model: Loose<'a>,
    tokens: Option<WireTokens>,
    /// Only in `logs.json`.
    message: Option<Lossy<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WireTokens {
    input: Count,
    output: Count,
    cached: Count,
    thoughts: Count,
    tool: Count,
}

struct Chat {
    origin: Origin,
    /// Whether it lies in `chats/<parent's session>/`.
    is_subagent: bool,
    project: PathBuf,
    /// When each text was typed.
    typed: OnceCell<Option<HashMap<String, Vec<Millis>>>>,
}

impl LineParser for Chat {
    fn parse(&mut self, line: Line, found: &mut Found) {
        if let Some(entry) = line.json() {
            self.read(&entry, found);
        }
    }

    fn finish(&self) -> Result<String> {
        // It is rewritten in place, so this may pass in a moment.
        ensure!(!matches!(self.typed.get(), Some(None)), "its project's logs.json is damaged");
        Ok(self.origin.session.clone())
    }
}

fn read_document(place: Place, found: &mut Found) -> Result<String> {
    let text = read_text(place.path)?;
    // Its error could quote the chat.
    let document = serde_json::from_str(&text).ok();
    let mut chat = Chat::at(place);
    chat.read(&document.context("it is not a whole chat")?, found);
    chat.finish()
}

impl Chat {
    fn at(place: Place) -> Self {
        let project =
            place.path.ancestors().nth(place.relative.iter().count() - 1).unwrap_or(place.path);
        let directory = read_text(&project.join(".project_root")).ok();
        let parent = place.relative.iter().nth(2).filter(|_| place.relative.iter().count() > 3);
        let session = match parent {
            Some(parent) => parent.to_string_lossy().into_owned(),
            None if place.memo.is_empty() => place.stem(),
            None => place.memo.to_owned(),
        };
        let mut origin = Origin::new(NAME, &session, directory.as_deref().map(str::trim));
        if directory.is_none() {
            origin.project = place.top_folder();
        }
        Self {
            origin,
            is_subagent: parent.is_some(),
            project: project.to_owned(),
            typed: OnceCell::new(),
        }
    }

    fn read(&mut self, entry: &WireEntry, found: &mut Found) {
        if let Some(session) = entry.session_id.text().filter(|_| !self.is_subagent) {
            self.origin.session = session.to_owned();
        }
        entry.messages.iter().for_each(|message| self.read(message, found));
        match entry.r#type.text() {
            Some("user") if !self.is_subagent => found.prompts.extend(self.prompt(entry)),
            Some("gemini") if let Some(mut call) = self.call(entry) => {
                // Under its plain id, earlier ledgers have it in a session of its own.
                if self.is_subagent {
                    found.miscounts.push((call.id, call.at));
                    call.id = call.id.and(b"subagent");
                }
                found.calls.push(call);
            }
            _ => {}
        }
    }

    /// A message is written again, under its id, each time that it gains a tool's result.
    fn call(&self, entry: &WireEntry) -> Option<Call> {
        let WireTokens { input, output, cached, thoughts, tool } = entry.tokens.as_ref()?;
        let counts = Counts {
            input: (input.0 - cached.0).max(0) + tool.0,
            output: output.0 + thoughts.0,
            cache_read: cached.0,
            ..Counts::default()
        };
        let id = CallId::new(NAME, entry.id.text()?);
        Call::plain(id, entry.timestamp.time()?, self.origin.clone(), entry.model.text(), counts)
    }

    /// Named after its entry in the log, since a compression repeats messages under new ids.
    fn prompt(&self, entry: &WireEntry) -> Option<Prompt> {
        const CLOCK_SLACK: Millis = 100;
        let (Lossy(text), sent) =
            (entry.display_content.as_ref().or(entry.content.as_ref())?, entry.timestamp.time()?);
        let times =
            self.typed.get_or_init(|| typed_in(&self.project)).as_ref()?.get(text.trim())?;
        let at = times.iter().copied().filter(|&at| at <= sent + CLOCK_SLACK).max()?;
        Some(Prompt::new(CallId::new(NAME, &at.to_string()), at, text.trim()))
    }
}

/// `None` while the log may be half written. One that stays damaged must not hold back the calls.
fn typed_in(project: &Path) -> Option<HashMap<String, Vec<Millis>>> {
    const LONGEST_WRITE: Duration = Duration::from_secs(60);
    let log = project.join("logs.json");
    let text = read_text(&log).unwrap_or_default();
    let is_settled = |it: Stamp| it.modified.elapsed().is_ok_and(|age| age > LONGEST_WRITE);
    let entries: Vec<WireEntry> = serde_json::from_str(&text)
        .ok()
        .or_else(|| Stamp::of(&log).is_none_or(is_settled).then(Vec::new))?;
    let mut typed = HashMap::<_, Vec<_>>::new();
    for WireEntry { message, timestamp, .. } in entries {
        if let Some((Lossy(text), at)) = message.zip(timestamp.time()) {
            typed.entry(text.trim().to_owned()).or_default().push(at);
        }
    }
    Some(typed)
}

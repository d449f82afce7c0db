//! `projects/<project>/chats/<session>.jsonl`: a session's calls, prompts, title and replies.

use std::path::Path;

use serde::Deserialize;

use super::NAME;
use crate::agents::loose::{self, Count, Loose};
use crate::domain::{Description, Event, Time};
use crate::usage::call::{Call, CallId, Counts, Origin};
use crate::usage::scan::{Format, Found, Line, LineParser, Prompt, has_extension};

const FORMAT: Format = Format::Lines {
    markers: &["\"type\":\"user\"", "qwen-code.api_response"],
    is_in_order: false,
    parser: |_| Box::new(Chat),
};

pub fn format_of(path: &Path) -> Option<&'static Format> {
    let folder = path.parent()?;
    let is_chat = folder.ends_with("chats") || folder.ends_with("chats/archive");
    (is_chat && has_extension(path, "jsonl")).then_some(&FORMAT)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct WireLine<'a> {
    uuid: Loose<'a>,
    session_id: Loose<'a>,
    timestamp: Loose<'a>,
    cwd: Loose<'a>,
    r#type: Loose<'a>,
    subtype: Loose<'a>,
    provenance: Loose<'a>,
    message: Option<WireMessage<'a>>,
    system_payload: Option<WirePayload<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireMessage<'a> {
    parts: Vec<WirePart<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WirePart<'a> {
    text: Loose<'a>,
    thought: Loose<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct WirePayload<'a> {
    ui_event: Option<WireCall<'a>>,
    custom_title: Loose<'a>,
    title_source: Loose<'a>,
}

/// Unlike a reply's own line, this is also written for the calls of subagents.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireCall<'a> {
    #[serde(rename = "event.name")]
    name: Loose<'a>,
    #[serde(rename = "event.timestamp")]
    timestamp: Loose<'a>,
    response_id: Loose<'a>,
    model: Loose<'a>,
    input_token_count: Count,
    output_token_count: Count,
    cached_content_token_count: Count,
    thoughts_token_count: Count,
    total_token_count: Count,
}

struct Chat;

impl LineParser for Chat {
    fn parse(&mut self, line: Line, found: &mut Found) {
        let Some(line) = line.json::<WireLine>() else { return };
        found.prompts.extend(line.prompt());
        found.calls.extend(line.call());
    }
}

impl WireLine<'_> {
    fn text(&self) -> String {
        let parts = self.message.iter().flat_map(|message| &message.parts);
        let said = parts.filter(|part| !part.thought.is_true()).filter_map(|part| part.text.text());
        said.collect::<Vec<_>>().join("\n")
    }

    fn prompt(&self) -> Option<Prompt> {
        // Older versions write no provenance.
        let is_typed = match self.provenance.text() {
            Some(provenance) => provenance == "real_user",
            None => self.subtype.text().is_none(),
        };
        let (id, at) = (CallId::new(NAME, self.uuid.text()?), self.timestamp.time()?);
        (self.r#type.is("user") && is_typed).then(|| Prompt::new(id, at, self.text()))
    }

    fn call(&self) -> Option<Call> {
        let call = self.system_payload.as_ref()?.ui_event.as_ref()?;
        let at = call.timestamp.time().filter(|_| call.name.is("qwen-code.api_response"))?;
        let (input, output) = (call.input_token_count.0, call.output_token_count.0);
        // It relays several vendors, and only the total shows whether output includes reasoning.
        let apart =
            (call.total_token_count.0 - input - output).clamp(0, call.thoughts_token_count.0);
        let cache_read = call.cached_content_token_count.0.min(input);
        let counts = Counts {
            input: input - cache_read,
            output: output + apart,
            cache_read,
            ..Counts::default()
        };
        // A relay may give every reply the same id.
        let id =
            CallId::new(NAME, &format!("{at}/{}", call.response_id.text().unwrap_or_default()));
        let origin = Origin::new(NAME, self.session_id.text()?, self.cwd.text());
        Call::plain(id, at, origin, call.model.text(), counts)
    }
}

/// No hook runs when the result of background work starts a turn.
pub fn events(lines: &str) -> Vec<Event> {
    let starts_a_turn = |it: &WireLine| it.r#type.is("user") && it.subtype.is("notification");
    let began = |line: WireLine| Time::from_timestamp_millis(line.timestamp.time()?);
    loose::lines(lines).filter(starts_a_turn).filter_map(began).map(Event::ContinuedAt).collect()
}

pub fn describe(description: &mut Description, lines: &str) {
    let titles = loose::lines::<WireLine>(lines).filter(|line| line.subtype.is("custom_title"));
    for payload in titles.filter_map(|line| line.system_payload) {
        let title = payload.custom_title.text().and_then(loose::name);
        if payload.title_source.is("auto") {
            description.own_title = title;
        } else {
            description.given_title = title;
        }
    }
}

pub fn last_reply(lines: &str) -> Option<String> {
    let replies = loose::lines::<WireLine>(lines).rev().filter(|line| line.r#type.is("assistant"));
    replies.map(|line| line.text()).find(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::*;
    use crate::domain::{Rules, Session, State};

    #[test]
    fn a_line_that_is_written_after_its_turn_has_ended_begins_no_other() {
        let stop: Time = "2026-03-02T12:00:01.135Z".parse().unwrap();
        for (seconds, expected) in [("01.076", State::Done), ("01.200", State::Working)] {
            let line = serde_json::json!({"type": "user", "subtype": "notification",
                "timestamp": format!("2026-03-02T12:00:{seconds}Z")});
            let (mut session, rules) = (Session::new(stop), Rules::default());
            session.apply(Event::Finished { agents: Vec::new(), shells: 0 }, stop, rules);
            for event in events(&format!("{line}\n")) {
                session.apply(event, stop + TimeDelta::seconds(1), rules);
            }
            assert_eq!(session.state(), expected, "{seconds}");
        }
    }
}

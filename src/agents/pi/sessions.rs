//! The calls, prompts and replies in `sessions/<project>/<time>_<session>.jsonl`.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::NAME;
use crate::agents::loose::{self, Count, Loose, Lossy};
use crate::usage::call::{Call, CallId, Counts, Origin};
use crate::usage::scan::{Format, Found, Line, LineParser, Prompt, has_extension};

const FORMAT: Format = Format::Lines {
    markers: &["\"session\"", "\"user\"", "\"usage\""],
    is_in_order: true,
    parser: |place| {
        let (model, cwd) = place.memo.split_once('\n').unwrap_or_default();
        let id = place.stem().split_once('_').map_or(place.stem(), |(_, id)| id.into());
        Box::new(Session { id, cwd: cwd.into(), model: model.into() })
    },
};

pub fn format_of(path: &Path) -> Option<&'static Format> {
    has_extension(path, "jsonl").then_some(&FORMAT)
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireEntry<'a> {
    r#type: Loose<'a>,
    id: Loose<'a>,
    timestamp: Loose<'a>,
    cwd: Loose<'a>,
    message: WireMessage<'a>,
    /// These two are for a call that is no message, such as a compaction.
    model: Loose<'a>,
    usage: Option<WireUsage>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct WireMessage<'a> {
    role: Loose<'a>,
    content: Option<Lossy<'a>>,
    error_message: Loose<'a>,
    model: Loose<'a>,
    usage: Option<WireUsage>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireUsage {
    input: Count,
    output: Count,
    cache_read: Count,
    cache_write: Count,
    /// A part of `cache_write`.
    cache_write1h: Count,
}

struct Session {
    id: String,
    cwd: String,
    /// Of the latest call that named one.
    model: String,
}

impl LineParser for Session {
    fn parse(&mut self, line: Line, found: &mut Found) {
        let Some(entry) = line.json::<WireEntry>() else { return };
        let Some((id, at)) = entry.id.text().zip(entry.timestamp.time()) else { return };
        // An entry's id is short, and a fork's copy keeps it with its time.
        let (id, message) = (CallId::new(NAME, &format!("{at}/{id}")), entry.message);
        if entry.r#type.is("session") {
            self.cwd = entry.cwd.text().unwrap_or_default().into();
        } else if message.role.is("user") {
            found.prompts.extend(message.content.map(|Lossy(text)| Prompt::new(id, at, text)));
        } else if let Some(usage) = message.usage.or(entry.usage) {
            if let Some(model) = message.model.text().or(entry.model.text()) {
                self.model = model.into();
            }
            let for_an_hour = usage.cache_write1h.0.min(usage.cache_write.0);
            let counts = Counts {
                input: usage.input.0,
                output: usage.output.0,
                cache_read: usage.cache_read.0,
                cache_write_5m: usage.cache_write.0 - for_an_hour,
                cache_write_1h: for_an_hour,
                ..Counts::default()
            };
            let [cwd, model] = [&*self.cwd, &self.model].map(|it| (!it.is_empty()).then_some(it));
            found.calls.extend(Call::plain(
                id,
                at,
                Origin::new(NAME, &self.id, cwd),
                model,
                counts,
            ));
        }
    }

    fn finish(&self) -> Result<String> {
        Ok(format!("{}\n{}", self.model, self.cwd))
    }
}

pub fn last_reply(lines: &str) -> Option<String> {
    let messages = loose::lines::<WireEntry>(lines).rev().map(|entry| entry.message);
    messages.filter(|message| message.role.is("assistant")).find_map(|message| {
        let error = message.error_message.text().map(|text| format!("Error: {text}"));
        error.or(message.content.map(|text| text.0.into_owned())).filter(|text| !text.is_empty())
    })
}

//! WorkBuddy's history. It has no hooks that we know of.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::loose::{Count, Loose, Lossy, tagged};
use super::{Agent, Decoder};
use crate::platform::paths::{Paths, env_path};
use crate::usage::call::{Call, CallId, Counts, Origin};
use crate::usage::scan::{Format, Found, Line, LineParser, Prompt, Source, has_extension};

const NAME: &str = "workbuddy";

const FORMAT: Format = Format::Lines {
    markers: &["\"user\"", "\"usage\""],
    is_in_order: false,
    parser: |place| {
        // `<workspace>/<session>.jsonl`; anything deeper is a subagent's.
        Box::new(Transcript {
            session: place.stem(),
            is_subagent: place.relative.iter().count() > 2,
        })
    },
};

pub struct WorkBuddy;

impl Decoder for WorkBuddy {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "WorkBuddy"
    }
}

impl Agent for WorkBuddy {
    fn sources(&self, paths: &Paths) -> Vec<Source> {
        let usual = || vec![paths.home.join(".workbuddy-ai"), paths.home.join(".workbuddy")];
        let format_of = |path: &Path| has_extension(path, "jsonl").then_some(&FORMAT);
        let source = |home: PathBuf| Source {
            agent: NAME,
            root: home.join("projects"),
            home,
            depth: 4,
            format_of,
        };
        env_path("WORKBUDDY_HOME")
            .map_or_else(usual, |home| vec![home])
            .into_iter()
            .map(source)
            .collect()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct WireLine<'a> {
    r#type: Loose<'a>,
    role: Loose<'a>,
    id: Loose<'a>,
    timestamp: Loose<'a>,
    session_id: Loose<'a>,
    cwd: Loose<'a>,
    content: Option<Lossy<'a>>,
    provider_data: Option<WireProvider<'a>>,
    message: Option<WireMessage>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct WireProvider<'a> {
    model: Loose<'a>,
    message_id: Loose<'a>,
    skip_run: Loose<'a>,
    is_meta: Loose<'a>,
    is_compact_internal: Loose<'a>,
    is_summary: Loose<'a>,
    is_compacted: Loose<'a>,
    is_sub_agent: Loose<'a>,
}

#[derive(Deserialize)]
struct WireMessage {
    usage: Option<WireUsage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WireUsage {
    input_tokens: Count,
    output_tokens: Count,
    total_tokens: Count,
    cache_read_input_tokens: Count,
}

struct Transcript {
    session: String,
    is_subagent: bool,
}

impl LineParser for Transcript {
    fn parse(&mut self, line: Line, found: &mut Found) {
        let Some(line) = line.json::<WireLine>() else { return };
        let Some(at) = line.timestamp.time() else { return };
        let (it, session) = (
            line.provider_data.unwrap_or_default(),
            line.session_id.text().unwrap_or(&self.session),
        );
        let id = |name: Option<&str>| {
            CallId::new(NAME, &name.map_or_else(|| format!("{session}/{at}"), str::to_owned))
        };
        if line.r#type.is("message") && line.role.is("user") {
            let flags = [
                it.skip_run,
                it.is_meta,
                it.is_compact_internal,
                it.is_summary,
                it.is_compacted,
                it.is_sub_agent,
            ];
            if !self.is_subagent && !flags.iter().any(Loose::is_true) {
                let text =
                    line.content.as_ref().map_or("", |Lossy(text)| tagged(text, "user_query"));
                found.prompts.push(Prompt::new(id(line.id.text()), at, text));
            }
        } else if let Some(usage) = line.message.and_then(|message| message.usage) {
            let (origin, name) = (
                Origin::new(NAME, session, line.cwd.text()),
                it.message_id.text().or(line.id.text()),
            );
            found.calls.extend(Call::plain(id(name), at, origin, it.model.text(), usage.counts()));
        }
    }
}

impl WireUsage {
    fn counts(&self) -> Counts {
        let (input, output, cache_read) =
            (self.input_tokens.0, self.output_tokens.0, self.cache_read_input_tokens.0);
        // It relays several vendors, and only the total shows whether input includes the cache.
        let overlap = if self.total_tokens.0 == input + output { cache_read.min(input) } else { 0 };
        Counts { input: input - overlap, output, cache_read, ..Counts::default() }
    }
}

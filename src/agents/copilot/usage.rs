//! The calls and prompts in `session-state/<session>/events.jsonl`.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::NAME;
use crate::agents::loose::{Count, Loose};
use crate::usage::call::{Call, CallId, Counts, Origin};
use crate::usage::scan::{Format, Found, Line, LineParser, Prompt};

const FORMAT: Format = Format::Lines {
    markers: &[
        "\"session.start\"",
        "\"user.message\"",
        "\"session.usage_record\"",
        "\"session.compaction_complete\"",
    ],
    is_in_order: true,
    parser: |place| Box::new(Session { id: place.top_folder(), cwd: place.memo.into() }),
};

pub fn format_of(path: &Path) -> Option<&'static Format> {
    path.ends_with("events.jsonl").then_some(&FORMAT)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct WireLine<'a> {
    r#type: Loose<'a>,
    id: Loose<'a>,
    timestamp: Loose<'a>,
    agent_id: Loose<'a>,
    data: WireData<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct WireData<'a> {
    context: Option<WireContext<'a>>,
    content: Loose<'a>,
    /// Who sent a message, if the user did not.
    source: Loose<'a>,
    agent_mode: Loose<'a>,
    #[serde(alias = "compactionTokensUsed")]
    usage: Option<WireUsage<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireContext<'a> {
    cwd: Loose<'a>,
}

/// Input includes the cache, and output the reasoning.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct WireUsage<'a> {
    model: Loose<'a>,
    input_tokens: Count,
    output_tokens: Count,
    cache_read_tokens: Count,
    cache_write_tokens: Count,
}

struct Session {
    id: String,
    cwd: String,
}

impl LineParser for Session {
    fn parse(&mut self, line: Line, found: &mut Found) {
        let Some(line) = line.json::<WireLine>() else { return };
        let Some((id, at)) = line.id.text().zip(line.timestamp.time()) else { return };
        let (id, data) = (CallId::new(NAME, id), line.data);
        match line.r#type.text().unwrap_or_default() {
            "session.start" => {
                self.cwd = data.context.unwrap_or_default().cwd.text().unwrap_or_default().into();
            }
            "user.message" if line.agent_id.text().or(data.source.text()).is_none() => {
                let prompt = Prompt::new(id, at, data.content.text().unwrap_or_default());
                found.prompts.push(Prompt { is_plan: data.agent_mode.is("plan"), ..prompt });
            }
            "session.usage_record" | "session.compaction_complete" => {
                let usage = data.usage.unwrap_or_default();
                let (cache_read, written) = (usage.cache_read_tokens.0, usage.cache_write_tokens.0);
                let counts = Counts {
                    input: (usage.input_tokens.0 - cache_read - written).max(0),
                    output: usage.output_tokens.0,
                    cache_read,
                    cache_write_5m: written,
                    ..Counts::default()
                };
                let cwd = Some(self.cwd.as_str()).filter(|cwd| !cwd.is_empty());
                let origin = Origin::new(NAME, &self.id, cwd);
                found.calls.extend(Call::plain(id, at, origin, usage.model.text(), counts));
            }
            _ => {}
        }
    }

    fn finish(&self) -> Result<String> {
        Ok(self.cwd.clone())
    }
}

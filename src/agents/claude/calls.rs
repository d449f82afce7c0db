//! From a line of a transcript to the API calls that it records.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::repeats::{LastReply, LineBytes};
use super::{NAME, content};
use crate::agents::loose::{Count, Loose, Lossy};
use crate::usage::call::{self, Call, CallId, Counts, Evidence, Origin, Tariff};
use crate::usage::scan::Line;

/// The model of a notice that the client wrote itself.
const SYNTHETIC: &str = "<synthetic>";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireLine<'a> {
    #[serde(rename = "type", default, borrow)]
    kind: Loose<'a>,
    #[serde(default, borrow)]
    timestamp: Loose<'a>,
    /// `sessionId`. Lines also have a `session_id`, which `/clear` leaves at the old session.
    #[serde(default, borrow)]
    session_id: Loose<'a>,
    #[serde(default, borrow)]
    request_id: Loose<'a>,
    #[serde(default, borrow)]
    uuid: Loose<'a>,
    #[serde(default, borrow)]
    is_sidechain: Loose<'a>,
    #[serde(borrow)]
    cwd: Option<Lossy<'a>>,
    #[serde(borrow)]
    message: WireMessage<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireMessage<'a> {
    id: Loose<'a>,
    role: Loose<'a>,
    model: Loose<'a>,
    stop_reason: Loose<'a>,
    /// Boxed, because serde would copy it several times on its way out.
    usage: Option<Box<WireUsage<'a>>>,
}

/// A reply's usage, and also each of its `iterations`, which alone have `type` and `model`.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct WireUsage<'a> {
    #[serde(rename = "type")]
    kind: Loose<'a>,
    model: Loose<'a>,
    input_tokens: Count,
    output_tokens: Count,
    cache_read_input_tokens: Count,
    cache_creation_input_tokens: Count,
    cache_creation: Option<WireCacheSplit>,
    server_tool_use: Option<WireServerTools>,
    speed: Loose<'a>,
    inference_geo: Loose<'a>,
    iterations: Option<Vec<Option<WireUsage<'a>>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WireCacheSplit {
    ephemeral_5m_input_tokens: Count,
    ephemeral_1h_input_tokens: Count,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WireServerTools {
    web_search_requests: Count,
}

impl WireLine<'_> {
    /// False if any of these came after the content, and has been cut out with it.
    fn is_complete(&self) -> bool {
        let WireMessage { id, model, usage, .. } = &self.message;
        id.text().is_some() && model.text().is_some() && usage.is_some()
    }
}

impl WireUsage<'_> {
    fn counts(&self) -> Counts {
        let (short, long) = self.cache_creation.as_ref().map_or((0, 0), |split| {
            (split.ephemeral_5m_input_tokens.0, split.ephemeral_1h_input_tokens.0)
        });
        let written = match self.cache_creation_input_tokens.0 {
            0 => short + long,
            total => total,
        };
        let tools = self.server_tool_use.as_ref();
        Counts {
            input: self.input_tokens.0,
            output: self.output_tokens.0,
            cache_read: self.cache_read_input_tokens.0,
            cache_write_5m: written - long.min(written),
            cache_write_1h: long.min(written),
            web_searches: tools.map_or(0, |tools| tools.web_search_requests.0),
        }
    }

    fn iterations_of(&self, kind: &'static str) -> impl Iterator<Item = &Self> + Clone {
        self.iterations.iter().flatten().flatten().filter(move |it| it.kind.is(kind))
    }

    /// The requests that the reply's own counts add up, and those that another model began and
    /// declined before it. The latter are billed once they have written anything.
    fn own_and_declined(&self, model: &str) -> (Vec<Counts>, Vec<&Self>) {
        let attempts = self.iterations_of("message").chain(self.iterations_of("fallback_message"));
        let fits = |requests: &[&Self]| {
            requests.iter().map(|it| it.counts().tokens()).sum::<i64>() <= self.counts().tokens()
        };
        let mut own: Vec<_> = attempts.collect();
        let mut declined = Vec::new();
        if !fits(&own) && self.iterations_of("fallback_message").next().is_some() {
            let is_anothers = |it: &Self| it.model.text().is_some_and(|other| other != model);
            (declined, own) = own.iter().partition(|it| it.kind.is("message") && is_anothers(it));
            declined.retain(|it: &&Self| it.output_tokens.0 > 0);
        }
        let own = if fits(&own) { own.iter().map(|it| it.counts()).collect() } else { Vec::new() };
        (own, declined)
    }
}

/// Reads the lines of one transcript.
pub struct Parser {
    /// What the file's path says, for lines that name no session.
    session_in_path: String,
    has_seen_cwd: bool,
    last_reply: LastReply,
    /// Those of the last line, which the next one nearly always shares.
    origin: Arc<Origin>,
    tariff: Arc<Tariff>,
}

impl Parser {
    /// `path` is `<project>/<session>.jsonl`, or anything under `<project>/<session>/`.
    pub fn new(path: &Path) -> Self {
        let mut parts = path.iter().map(|part| part.to_string_lossy());
        let project = parts.next().unwrap_or_default();
        let session = parts.next().unwrap_or_else(|| project.clone());
        let [project, session] =
            [project, session].map(|name| name.strip_suffix(".jsonl").unwrap_or(&name).to_owned());
        let origin =
            Origin { agent: NAME.into(), session: session.clone(), project, directory: None };
        Self {
            session_in_path: session,
            has_seen_cwd: false,
            last_reply: LastReply::default(),
            origin: Arc::new(origin),
            tariff: Arc::default(),
        }
    }

    /// Returns whether the line is a reply.
    pub fn parse(&mut self, line: &Line, calls: &mut Vec<Call>) -> bool {
        let bytes = LineBytes::of(line.whole().unwrap_or_default());
        if self.last_reply.is_repeated_by(&bytes) {
            return true;
        }
        let short = line.whole().and_then(content::cut_from);
        let from_short = short.as_deref().and_then(|short| Line::of(short).json());
        let Some(line) = &from_short.filter(WireLine::is_complete).or_else(|| line.json()) else {
            return false;
        };
        let is_reply = self.read(line, calls).is_some();
        if is_reply && let Some((id, timestamp)) = line.request_id.text().zip(line.timestamp.text())
        {
            self.last_reply.remember(&bytes, line.message.id.text().unwrap_or(id), timestamp);
        }
        is_reply
    }

    fn read(&mut self, line: &WireLine, calls: &mut Vec<Call>) -> Option<()> {
        let message = &line.message;
        let usage = message.usage.as_ref()?;
        let model = message.model.text().unwrap_or("unknown");
        let speaker = line.kind.text().or(message.role.text());
        if speaker.is_some_and(|speaker| speaker != "assistant") || model == SYNTHETIC {
            return None;
        }
        let timestamp = line.timestamp.text()?;
        let at = line.timestamp.time()?;
        let counts = usage.counts();
        let id = match message.id.text().or(line.request_id.text()).or(line.uuid.text()) {
            Some(name) => CallId::new(NAME, name),
            None => CallId::new(NAME, timestamp).and(model.as_bytes()).and_counts(&counts),
        };
        let evidence = Evidence {
            main_thread: !line.is_sidechain.is_true(),
            finished: message.stop_reason.text().is_some(),
            unique_id: line.request_id.text().is_some(),
            ..Evidence::CERTAIN
        };
        // Cloud providers send no request id either, but their message ids are the vendor's own.
        let is_from_a_cloud = |id: &str| id.starts_with("msg_bdrk_") || id.starts_with("msg_vrtx_");
        let is_relayed = !evidence.unique_id && !message.id.text().is_some_and(is_from_a_cloud);
        let uuid = line.uuid.text().filter(|_| is_relayed);
        let lines = |id: CallId| Vec::from_iter(uuid.map(|uuid| id.and(uuid.as_bytes())));
        let origin = self.origin(line);
        let mut add = |id, tariff, counts, later_requests| {
            let (origin, lines) = (Arc::clone(&origin), lines(id));
            call::gather(
                calls,
                Call { id, at, origin, tariff, counts, evidence, later_requests, lines },
            );
        };
        let fast = usage.speed.is("fast");
        let us_only = usage.inference_geo.is("us");
        // These three kinds of request are billed on top of the reply's own counts.
        for (number, advisor) in (0u32..).zip(usage.iterations_of("advisor_message")) {
            let model = advisor.model.text().unwrap_or("unknown");
            let us_only = us_only || advisor.inference_geo.is("us");
            let tariff = self.tariff(model, advisor.speed.is("fast"), us_only);
            add(id.and(&number.to_le_bytes()), tariff, advisor.counts(), Vec::new());
        }
        let (own, declined) = usage.own_and_declined(model);
        for (number, other) in (0u32..).zip(usage.iterations_of("compaction").chain(declined)) {
            let id = id.and(other.kind.text()?.as_bytes()).and(&number.to_le_bytes());
            let tariff = self.tariff(other.model.text().unwrap_or(model), fast, us_only);
            add(id, tariff, other.counts(), Vec::new());
        }
        let later_requests = own.get(1..).unwrap_or_default().to_vec();
        add(id, self.tariff(model, fast, us_only), counts, later_requests);
        Some(())
    }

    fn origin(&mut self, line: &WireLine) -> Arc<Origin> {
        let session = line.session_id.text().unwrap_or(&self.session_in_path);
        if self.origin.session != session {
            Arc::make_mut(&mut self.origin).session = session.to_owned();
        }
        if let Some(Lossy(cwd)) = &line.cwd
            && !std::mem::replace(&mut self.has_seen_cwd, true)
            && let Some(directory) = project_directory(cwd, &self.origin.project)
        {
            Arc::make_mut(&mut self.origin).directory = Some(directory.to_owned());
        }
        Arc::clone(&self.origin)
    }

    fn tariff(&mut self, model: &str, fast: bool, us_only: bool) -> Arc<Tariff> {
        if (&*self.tariff.model, self.tariff.fast, self.tariff.us_only) != (model, fast, us_only) {
            self.tariff = Arc::new(Tariff { model: model.to_owned(), fast, us_only });
        }
        Arc::clone(&self.tariff)
    }
}

/// The folder that `project` is named after. The agent may have moved to a folder below it.
fn project_directory<'a>(cwd: &'a str, project: &str) -> Option<&'a str> {
    let mut folders = Path::new(cwd).ancestors().filter_map(Path::to_str);
    folders.find(|folder| call::project_name(folder) == project)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn calls(line: &[u8]) -> Vec<Call> {
        let mut calls = Vec::new();
        Parser::new(Path::new("-w-my-app/s1/subagents/a.jsonl")).parse(&Line::of(line), &mut calls);
        calls
    }

    fn reply(usage: Value) -> Value {
        json!({"timestamp": "2026-01-01T00:00:00Z", "message": {"id": "m", "usage": usage}})
    }

    fn counts(usage: Value) -> Counts {
        calls(reply(usage).to_string().as_bytes())[0].counts
    }

    #[test]
    fn cache_writes_are_short_lived_unless_the_line_says_otherwise() {
        let split = json!({"ephemeral_5m_input_tokens": 3, "ephemeral_1h_input_tokens": 7});
        for (total, split, expected) in [
            (json!(10), Value::Null, (10, 0)),
            (json!(10), split.clone(), (3, 7)),
            (json!(12), split.clone(), (5, 7)),
            (Value::Null, split, (3, 7)),
        ] {
            let got =
                counts(json!({"cache_creation_input_tokens": total, "cache_creation": split}));
            assert_eq!((got.cache_write_5m, got.cache_write_1h), expected);
        }
    }

    #[test]
    fn a_counter_that_is_no_count_is_zero_and_spoils_no_other() {
        for bad in [json!(null), json!(-5), json!("many"), json!([1]), json!({}), json!(1e30)] {
            let got = counts(json!({"input_tokens": bad, "output_tokens": 7.0}));
            assert_eq!((got.input, got.output), (0, 7));
        }
    }

    #[test]
    fn the_path_names_the_session_and_cwd_spells_out_the_project() {
        let mut line = reply(json!({}));
        line["cwd"] = "/w/my.app/src".into();
        let origin = &calls(line.to_string().as_bytes())[0].origin;
        assert_eq!((&*origin.session, origin.directory.as_deref()), ("s1", Some("/w/my.app")));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_bytes_in_the_text_or_folder_cost_a_line_its_usage(mut text: Vec<u8>) {
            text.retain(|&byte| byte >= b' ' && byte != b'"' && byte != b'\\');
            let line = [
                br#"{"timestamp":"2026-01-01T00:00:00Z","cwd":"\ud83d"#, &text[..],
                br#"","message":{"content":"\ud83d"#, &text[..],
                br#"","usage":{"output_tokens":7}}}"#,
            ];
            prop_assert_eq!(calls(&line.concat())[0].counts.output, 7);
        }

        #[test]
        fn passing_over_repeats_changes_no_call(
            lines in prop::collection::vec((0..2u8, 0..3u8, 0..3u8, any::<bool>()), 1..8),
        ) {
            let mut parser = Parser::new(Path::new("p/s"));
            let mut together = vec![];
            let mut apart = vec![];
            for (id, second, output, has_decoy) in lines {
                let decoy = has_decoy.then(|| json!({"id": "m0", "usage": {"output_tokens": 1}}));
                let message = json!({"content": decoy, "id": format!("m{id}"), "usage": {"output_tokens": output}});
                let timestamp = format!("2026-01-01T00:00:0{second}Z");
                let line = json!({"timestamp": timestamp, "requestId": "r", "message": message}).to_string();
                parser.parse(&Line::of(line.as_bytes()), &mut together);
                Parser::new(Path::new("p/s")).parse(&Line::of(line.as_bytes()), &mut apart);
            }
            prop_assert_eq!(together, apart);
        }

        #[test]
        fn no_part_of_a_line_is_a_call(cut in 1..70usize) {
            let line = reply(json!({"output_tokens": 1234})).to_string();
            prop_assert_eq!(calls(&line.as_bytes()[..line.len() - cut]), []);
        }
    }
}

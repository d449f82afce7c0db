//! The original's `.conf` files. They are shell scripts; only plain assignments are read, and
//! nothing is run.

use toml_edit::Value;

use crate::platform::files::decode_text;
use crate::settings::quota::Percent;
use crate::settings::{Color, Span};

#[derive(Debug)]
pub enum Finding {
    Setting { section: &'static str, key: &'static str, value: Value },
    Skipped { line: usize, why: String },
}

type Convert = fn(&str) -> Option<Value>;

/// The original's variable, our section and key, and how the value carries over.
const VARIABLES: &[(&str, &str, &str, Convert)] = &[
    ("IDLE_COLOR", "colors", "idle", color),
    ("PROCESS_COLOR", "colors", "working", color),
    ("WAIT_COLOR", "colors", "needs_input", color),
    ("WAIT_COLOR", "colors", "done", color),
    ("ENABLED", "notifications", "enabled", switch),
    ("THRESHOLD_MIN", "notifications", "after", minutes),
    ("NOTIFICATION_SOUND", "notifications", "sound", |text| Some(text.into())),
    ("WARN_AT", "statusline", "warn_at", percent),
    ("DANGER_AT", "statusline", "danger_at", percent),
    ("HEADSUP_SESSION_LIMIT", "quota", "session_limit", tokens),
    ("HEADSUP_WEEK_LIMIT", "quota", "week_limit", tokens),
];

fn percent(text: &str) -> Option<Value> {
    Some(i64::from(Percent::try_from(text.to_owned()).ok()?.0).into())
}

fn tokens(text: &str) -> Option<Value> {
    text.parse::<i64>().ok().filter(|&count| count >= 0).map(Value::from)
}

fn color(text: &str) -> Option<Value> {
    Some(text.parse::<Color>().ok()?.to_string().into())
}

fn switch(text: &str) -> Option<Value> {
    match text.to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(true.into()),
        "0" | "false" | "no" | "off" => Some(false.into()),
        _ => None,
    }
}

fn minutes(text: &str) -> Option<Value> {
    Some(text.parse::<Span>().ok()?.to_string().into())
}

pub fn read(bytes: &[u8]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut block_ends: Option<&str> = None;
    let text = decode_text(bytes).replace("\r\n", "\n").replace('\r', "\n");
    for (line, source) in (1..).zip(text.lines()) {
        let statement = source.trim();
        let mut skip = |why| findings.push(Finding::Skipped { line, why });
        if let Some(end) = block_ends {
            block_ends = block_ends
                .filter(|_| source.trim_end() != end && !source.starts_with(&format!("{end} ")));
        } else if statement.is_empty() || statement.starts_with('#') {
        } else if let Some((name, value)) = assignment(statement) {
            match plain(value) {
                Some(value) => findings.extend(settings(line, &name, &value)),
                None => skip(format!("the value of {name} is computed by the shell")),
            }
        } else if let Some(name) = function_name(statement) {
            skip(format!(
                "{} is a shell function; see [[projects]] and [tab] in `headsup config edit`",
                crate::domain::text::plain(name)
            ));
            block_ends = (!statement.ends_with('}')).then_some("}");
        } else {
            skip("this is shell code".into());
            let closers = [("if ", "fi"), ("case ", "esac"), ("for ", "done"), ("while ", "done")];
            let block = closers
                .into_iter()
                .find(|(start, end)| statement.starts_with(start) && !statement.ends_with(end));
            block_ends = block.map(|(_, end)| end);
        }
    }
    findings
}

fn assignment(statement: &str) -> Option<(String, &str)> {
    let (name, value) = statement.strip_prefix("export ").unwrap_or(statement).split_once('=')?;
    let is_name = name.trim().chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then(|| (name.trim().to_uppercase(), value))
}

fn function_name(statement: &str) -> Option<&str> {
    let name =
        statement.strip_prefix("function ").or(statement.split_once("()").map(|(name, _)| name))?;
    name.split(['(', ' ', '{']).next()
}

/// The value, if it is one word that the shell would not expand.
fn plain(value: &str) -> Option<String> {
    // With its name in front, so that an unquoted `#` in a colour does not start a comment.
    match shlex::split(&format!("name={}", value.trim_start()))?.as_slice() {
        [word] if !word.contains(['$', '`', '(']) => word.strip_prefix("name=").map(str::to_owned),
        _ => None,
    }
}

fn settings(line: usize, name: &str, value: &str) -> Vec<Finding> {
    let ours = VARIABLES.iter().filter(|variable| variable.0 == name);
    let convert = |&(_, section, key, convert): &(_, _, _, Convert)| {
        Some(Finding::Setting { section, key, value: convert(value)? })
    };
    let why = match ours.map(convert).collect::<Option<Vec<_>>>() {
        Some(settings) if !settings.is_empty() => return settings,
        Some(_) => format!("{name} has no counterpart"),
        None => format!("{value:?} is not a valid {name}"),
    };
    vec![Finding::Skipped { line, why }]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn summary(text: &str) -> Vec<String> {
        let describe = |finding| match finding {
            Finding::Setting { key, value, .. } => format!("{key}={value}"),
            Finding::Skipped { line, .. } => format!("skip {line}"),
        };
        read(text.as_bytes()).into_iter().map(describe).collect()
    }

    #[test]
    fn assignments_read_alike_however_they_are_typed() {
        for text in [
            "IDLE_COLOR=\"aabbcc\"     # costs $0\n",
            "\u{feff}export IDLE_COLOR='#AABBCC'\r\n\r\n",
            "  idle_color = aabbcc",
            "IDLE_COLOR=#abc",
            "# note\rIDLE_COLOR=abc\r",
        ] {
            assert_eq!(summary(text), ["idle=\"aabbcc\""], "{text:?}");
        }
    }

    #[test]
    fn code_is_named_and_what_it_assigns_is_not_taken() {
        let text = "pick() {\n  IDLE_COLOR=111111\n}\nif true; then\n  ENABLED=0\nfi\n\
                    WAIT_COLOR=$(pick)\nIDLE_COLOR=teal\nBAR=1\nTHRESHOLD_MIN=10";
        assert_eq!(
            summary(text),
            ["skip 1", "skip 4", "skip 7", "skip 8", "skip 9", "after=\"10m\""]
        );
    }

    #[test]
    fn fuzz_conf_files() {
        let sample = "export IDLE_COLOR=\"#aabbcc\" # note\nTHRESHOLD_MIN=10\nENABLED='1'\nWARN_AT=70\n\
                      pick() {\n  echo $(x)\n}\nif true; then\nfi\nHEADSUP_WEEK_LIMIT=900\nNOTIFICATION_SOUND=Ping";
        crate::fuzz::text(&[sample, "p\x1b[2Jick() { :; }"], |text| {
            for finding in read(text.as_bytes()) {
                match finding {
                    Finding::Setting { section, key, value } => {
                        crate::settings::Loaded::parse(format!("{section}.{key} = {value}"))
                            .unwrap();
                    }
                    Finding::Skipped { why, .. } => assert!(!why.contains(char::is_control)),
                }
            }
        });
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_expansion_passes_for_a_value(before in "[a-z\"]{0,4}", code in r"\$x|`x`|\$\(x\)", after in "[a-z\"]{0,4}") {
            prop_assert_eq!(summary(&format!("NOTIFICATION_SOUND={before}{code}{after}")), ["skip 1"]);
        }
    }
}

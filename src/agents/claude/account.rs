//! Who is logged in to a config folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::{history, homes};
use crate::agents::loose::Loose;
use crate::platform::files;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::usage::quota::Account;

/// The detail of a session whose turn a limit has refused.
pub const RATE_LIMITED: &str = "rate limit";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct WireAccount<'a> {
    account_uuid: Loose<'a>,
    organization_uuid: Loose<'a>,
    email_address: Loose<'a>,
}

pub fn of(paths: &Paths, home: &Path) -> Account {
    let json = file(paths, home).and_then(|file| fs::read(file).ok());
    parse(&history::normal(home), &json.unwrap_or_default())
}

/// The `.claude.json` of a config folder.
pub fn file(paths: &Paths, home: &Path) -> Option<PathBuf> {
    let home = history::normal(home);
    let is_default = home == history::normal(&homes::default(paths));
    // The usual folder has its file beside it, unless `CLAUDE_CONFIG_DIR` names that folder.
    let folders = is_default.then_some(&paths.home).into_iter().chain([&home]);
    folders.map(|dir| dir.join(".claude.json")).find(|file| file.is_file())
}

/// As [`of`], but reads the file only if it has changed since the last time.
pub fn remembered(paths: &Paths, home: &Path) -> Account {
    let Some(file) = file(paths, home) else { return parse(&history::normal(home), b"") };
    let (dir, home, mark) = (paths.statusline_dir(), history::normal(home), files::mark_of([file]));
    let Ok(mut logins) = Logins::load(&dir) else { return of(paths, &home) };
    if let Some(login) = logins.homes.get(&home).filter(|login| login.mark == mark) {
        let Login { id, email, subscribes, .. } = login.clone();
        return Account { id, email, subscribes, ..nobody(home) };
    }
    let account = of(paths, &home);
    let Account { id, email, subscribes, .. } = account.clone();
    logins.homes.insert(home, Login { mark, id, email, subscribes });
    // With no lock, a rival may undo this, which costs one more read.
    let _ = logins.save(&dir);
    account
}

#[derive(Default, Serialize, Deserialize)]
struct Logins {
    homes: BTreeMap<PathBuf, Login>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Login {
    mark: u64,
    id: String,
    email: Option<String>,
    subscribes: bool,
}

impl Stored for Logins {
    const FILE: &'static str = "logins.json";
    const VERSION: u32 = 1;
    const REPLACE: fn(&Path, &[u8]) -> std::io::Result<()> = files::replace_quickly;
}

/// Who bills a session by the token, whatever its folder's login, going by its environment.
pub fn provider(is_set: impl Fn(&str) -> bool) -> Option<&'static str> {
    const VARIABLES: [(&str, &str); 5] = [
        ("CLAUDE_CODE_USE_BEDROCK", "Bedrock"),
        ("CLAUDE_CODE_USE_VERTEX", "Vertex"),
        ("CLAUDE_CODE_USE_FOUNDRY", "Foundry"),
        ("ANTHROPIC_AUTH_TOKEN", "API"),
        ("ANTHROPIC_API_KEY", "API"),
    ];
    VARIABLES.into_iter().find(|(variable, _)| is_set(variable)).map(|(_, name)| name)
}

fn parse(home: &Path, json: &[u8]) -> Account {
    let login = value_of("\"oauthAccount\"", json).and_then(|value| {
        WireAccount::deserialize(&mut serde_json::Deserializer::from_slice(value)).ok()
    });
    // A login to the Console has an account too, but pays by the token.
    let has_api_key = value_of("\"primaryApiKey\"", json).is_some_and(|key| key.starts_with(b"\""));
    let subscribes = login.is_some() && !has_api_key;
    let login = login.unwrap_or_default();
    let email = login.email_address.text();
    let id = [login.account_uuid.text().or(email), login.organization_uuid.text()];
    Account {
        id: id.into_iter().flatten().collect::<Vec<_>>().join("/"),
        email: email.map(str::to_owned),
        subscribes,
        ..nobody(home.to_owned())
    }
}

fn nobody(home: PathBuf) -> Account {
    Account { has_estimate: true, ..Account::nameless(super::AGENT.name, home) }
}

/// The text from a key's value on. The file grows to megabytes, and the status line waits for
/// it, so it is searched rather than parsed.
fn value_of<'a>(quoted_key: &str, json: &'a [u8]) -> Option<&'a [u8]> {
    let mut values = memmem::find_iter(json, quoted_key)
        .filter_map(|at| json[at + quoted_key.len()..].trim_ascii_start().strip_prefix(b":"));
    values.next().map(<[u8]>::trim_ascii_start)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_login_without_an_api_key_is_a_plan() {
        for (json, subscribes) in [
            (r#"{"oauthAccount" : {"accountUuid": "u"}, "primaryApiKey": null}"#, true),
            (r#"{"oauthAccount": {"accountUuid": "u"}, "primaryApiKey": "k"}"#, false),
            (r#"{"oauthAccount": null}"#, false),
            ("", false),
        ] {
            assert_eq!(parse(Path::new("/h"), json.as_bytes()).subscribes, subscribes, "{json}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn text_that_mentions_the_key_is_not_the_account(
            text in r#"("?oauthAccount"?|:|\{\}|\\| ){0,6}"#,
        ) {
            let json = json!({"history": [text], "oauthAccount": {"emailAddress": "a@b.c"}});
            prop_assert_eq!(parse(Path::new("/h"), json.to_string().as_bytes()).id, "a@b.c");
        }
    }
}

//! Who is logged in to a config folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::{billing, history, homes, wiring};
use crate::agents::loose::Loose;
use crate::platform::files;
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::usage::quota::Account;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct WireAccount<'a> {
    account_uuid: Loose<'a>,
    organization_uuid: Loose<'a>,
    email_address: Loose<'a>,
}

pub fn of(paths: &Paths, home: &Path) -> Account {
    let home = history::normal(home);
    let account = read(&home, file(paths, &home).as_deref());
    let is_current = home == history::normal(&homes::current(paths));
    let has_provider = is_current && billing::provider().is_some();
    Account { pays_by_token: account.pays_by_token || has_provider, ..account }
}

/// The `.claude.json` of a config folder.
///
/// The usual folder has its file beside it, unless `CLAUDE_CONFIG_DIR` names that folder. Outside
/// a session that variable may be missing, so the last status line's choice counts too.
pub fn file(paths: &Paths, home: &Path) -> Option<PathBuf> {
    let home = history::normal(home);
    let logins = Logins::load(&paths.statusline_dir()).unwrap_or_default();
    let was_inside = logins.homes.get(&home).is_some_and(|login| login.is_inside);
    find_file(paths, &home, was_inside || is_named(paths, &home))
}

fn is_named(paths: &Paths, home: &Path) -> bool {
    history::named_homes(paths).is_some_and(|named| named.contains(home))
}

fn find_file(paths: &Paths, home: &Path, is_inside: bool) -> Option<PathBuf> {
    let may_be_beside = !is_inside && home == history::normal(&homes::default(paths));
    let folders = may_be_beside.then_some(paths.home.as_path()).into_iter().chain([home]);
    folders.map(|dir| dir.join(".claude.json")).find(|file| file.is_file())
}

/// The account of the session whose status line this process is.
pub fn of_this_session(paths: &Paths) -> Account {
    let home = history::normal(&homes::current(paths));
    cached(paths, find_file(paths, &home, is_named(paths, &home)), home)
}

/// As [`of`], but reads the files only if they have changed since the last time.
pub fn remembered(paths: &Paths, home: &Path) -> Account {
    cached(paths, file(paths, home), history::normal(home))
}

fn cached(paths: &Paths, file: Option<PathBuf>, home: PathBuf) -> Account {
    let dir = paths.statusline_dir();
    let (Some(file), Ok(mut logins)) = (&file, Logins::load(&dir)) else {
        return read(&home, file.as_deref());
    };
    let mark = files::mark_of([file, &wiring::settings_file(&home)]);
    let is_inside = file.starts_with(&home);
    let is_current = |login: &&Login| (login.mark, login.is_inside) == (mark, is_inside);
    if let Some(login) = logins.homes.get(&home).filter(is_current) {
        let Login { id, email, subscribes, pays_by_token, .. } = login.clone();
        return Account { id, email, subscribes, pays_by_token, ..anonymous(home) };
    }
    let account = read(&home, Some(file));
    let Account { id, email, subscribes, pays_by_token, .. } = account.clone();
    logins.homes.insert(home, Login { mark, is_inside, id, email, subscribes, pays_by_token });
    // There is no lock, so another process may overwrite this, which costs one more read.
    let _ = logins.save(&dir);
    account
}

fn read(home: &Path, file: Option<&Path>) -> Account {
    let json = file.and_then(|file| fs::read(file).ok()).unwrap_or_default();
    Account { pays_by_token: billing::is_in_settings(home), ..parse(home, &json) }
}

#[derive(Default, Serialize, Deserialize)]
struct Logins {
    homes: BTreeMap<PathBuf, Login>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Login {
    mark: u64,
    /// Whether the account's file lies in the config folder, and not beside it.
    #[serde(default)]
    is_inside: bool,
    id: String,
    email: Option<String>,
    subscribes: bool,
    #[serde(default)]
    pays_by_token: bool,
}

impl Stored for Logins {
    const FILE: &'static str = "logins.json";
    const VERSION: u32 = 1;
    const REPLACE: fn(&Path, &[u8]) -> std::io::Result<()> = files::replace_quickly;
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
        ..anonymous(home.to_owned())
    }
}

fn anonymous(home: PathBuf) -> Account {
    Account { has_estimate: true, ..Account::nameless(super::NAME, home) }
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

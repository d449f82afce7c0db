//! The commands that reach a host, and telling which of the user's own commands do too.

use std::path::Path;

use crate::settings::Host;

/// The link runs unattended, so it must never ask, and must lend the host nothing of this machine.
const SSH_OPTIONS: [&str; 10] = [
    "BatchMode=yes",
    "StrictHostKeyChecking=yes",
    "UpdateHostKeys=no",
    "ForwardAgent=no",
    "ForwardX11=no",
    "ClearAllForwardings=yes",
    "PermitLocalCommand=no",
    "RemoteCommand=none",
    "ControlMaster=no",
    "ConnectTimeout=7",
];
/// A command over ssh reads no profile, which is where the usual folders join `PATH`. This form
/// means the same to sh, fish and csh.
const SEARCH_PATH: &str =
    r#"PATH="$PATH":"$HOME"/.local/bin:"$HOME"/.cargo/bin:/opt/homebrew/bin:/usr/local/bin"#;
/// Those of ssh's options that take a value.
const SSH_TAKES_A_VALUE: &str = "BbcDEeFIiJLlmOoPpQRSWw";

/// The argument list that runs `headsup serve --stdio` on `host`.
pub fn serve_command(host: &Host) -> Vec<String> {
    if !host.command.is_empty() {
        return host.command.clone();
    }
    let options = SSH_OPTIONS.into_iter().flat_map(|option| ["-o", option]);
    let there = [host.name.as_str(), "env", SEARCH_PATH, "headsup", "serve", "--stdio"];
    ["ssh", "-T"].into_iter().chain(options).chain(there).map(String::from).collect()
}

fn program(command: &[String]) -> &str {
    command.first().and_then(|path| Path::new(path).file_name()?.to_str()).unwrap_or_default()
}

/// Where an ssh command goes.
#[derive(Debug, PartialEq)]
struct Destination {
    /// In lower case, and without the user.
    host: String,
    port: Option<String>,
    /// Its place among the arguments.
    index: usize,
}

impl Destination {
    fn of(command: &[String]) -> Option<Self> {
        let mut words = command.iter().enumerate().skip(1).filter(|_| program(command) == "ssh");
        let (mut found, mut port) = (None, None);
        // Options may also follow the destination.
        while let Some((index, word)) = words.next() {
            let Some(flags) = word.strip_prefix('-') else {
                match found {
                    Some(_) => break,
                    None => found = Some((index, word)),
                }
                continue;
            };
            let Some(at) = flags.find(|flag| SSH_TAKES_A_VALUE.contains(flag)) else { continue };
            let attached = Some(&flags[at + 1..]).filter(|value| !value.is_empty());
            let value = attached.or_else(|| Some(words.next()?.1));
            if flags[at..].starts_with('p') {
                port = value.map(str::to_owned);
            }
        }
        let (index, word) = found?;
        let host = word.trim_start_matches("ssh://").rsplit('@').next()?.to_lowercase();
        Some(Self { host, port: port.filter(|port| port != "22"), index })
    }
}

/// The ssh command with which the user can log in to `host` by hand, if it is reached by ssh.
pub fn login_command(host: &Host) -> Option<Vec<String>> {
    if host.command.is_empty() {
        return Some(vec!["ssh".into(), host.name.to_string()]);
    }
    Some(host.command[..=Destination::of(&host.command)?.index].to_vec())
}

/// The place of `headsup` in a command that ends in `headsup serve --stdio`.
fn program_index(command: &[String]) -> Option<usize> {
    command.len().checked_sub(3).filter(|&index| command[index + 1..] == ["serve", "--stdio"])
}

/// As [`serve_command`], with other arguments for `headsup`.
pub fn headsup_command(host: &Host, arguments: &[&str]) -> Option<Vec<String>> {
    let mut command = serve_command(host);
    command.truncate(program_index(&command)? + 1);
    command.extend(arguments.iter().map(|&word| word.into()));
    Some(command)
}

/// The command that runs `headsup` with `arguments` on `host`, in the user's terminal. They may
/// pass through a shell there, so they must be plain words. `None` if the host's own command does
/// not show where they would go.
pub fn terminal_command(host: &Host, arguments: &[&str]) -> Option<Vec<String>> {
    let mut command = match host.command.as_slice() {
        [] => ["ssh", host.name.as_str(), "env", SEARCH_PATH, "headsup"].map(String::from).into(),
        own => own[..=program_index(own)?].to_vec(),
    };
    if program(&command) == "ssh" {
        command.retain(|word| word != "-T");
        command.insert(1, "-t".into());
    } else if command.iter().any(|word| word == "exec")
        && let Some(flag) = command.iter_mut().find(|word| *word == "-i")
    {
        flag.push('t');
    }
    command.extend(arguments.iter().map(|&word| word.into()));
    Some(command)
}

/// Whether `command`, which the user runs in a terminal here, goes to `host`.
pub fn goes_to(command: &[String], host: &Host) -> bool {
    let ours = serve_command(host);
    match (Destination::of(command), Destination::of(&ours)) {
        (Some(theirs), Some(ours)) if (&theirs.host, &theirs.port) == (&ours.host, &ours.port) => {
            true
        }
        (Some(theirs), _) => theirs.port.is_none() && host.name.is_called(&theirs.host),
        (None, Some(_)) => false,
        // As in `docker exec -i box headsup serve --stdio`: the same program, and the same box.
        (None, None) => {
            let before = ours.get(1..program_index(&ours).unwrap_or(0)).unwrap_or_default();
            let mut words = before.iter().filter(|word| !word.starts_with('-')).peekable();
            program(command) == program(&ours)
                && words.peek().is_some()
                && words.all(|word| command.contains(word))
        }
    }
}

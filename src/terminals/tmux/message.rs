//! A message on the status line of each attached client.

use anyhow::Result;

use super::client::{Client, Command, words};
use super::snapshot::Snapshot;

pub const SHOWN_FOR: std::time::Duration = std::time::Duration::from_secs(8);

/// Returns how many clients are attached.
pub async fn show(client: &mut Client, text: &str) -> Result<usize> {
    let snapshot = Snapshot::read(client).await?;
    let ttys: Vec<&str> = snapshot.screens().map(|viewer| viewer.tty.as_str()).collect();
    if !ttys.is_empty() {
        let question = words(["display-message", "-p", "#{version} #{display-time}"]);
        let answer = client.run(vec![question]).await?;
        let (version, usual_time) = answer.trim().split_once(' ').unwrap_or_default();
        client.run(commands(version, usual_time, &ttys, text)).await?;
    }
    Ok(ttys.len())
}

fn commands(version: &str, usual_time: &str, ttys: &[&str], text: &str) -> Vec<Command> {
    // The message is both a tmux format and a strftime format.
    let text = text.replace('#', "##").replace('%', "%%");
    let time = SHOWN_FOR.as_millis().to_string();
    match version.trim_end_matches(char::is_alphabetic) {
        // It has no -d.
        "3.1" => {
            let show = ttys.iter().map(|tty| words(["display-message", "-c", tty, "--", &text]));
            let set_time = |time: &str| [words(["set", "-g", "display-time", time])];
            set_time(&time).into_iter().chain(show).chain(set_time(usual_time)).collect()
        }
        // Its -c takes no value, by mistake. Without -c, the client that was used last shows it.
        "3.2" => vec![words(["display-message", "-d", &time, "--", &text])],
        _ => {
            let show = |tty| words(["display-message", "-d", &time, "-c", tty, "--", &text]);
            ttys.iter().copied().map(show).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_version_gets_flags_that_it_knows() {
        for (version, expected) in [
            (
                "3.1c",
                "set -g display-time 8000; display-message -c a -- hi; set -g display-time 750",
            ),
            ("3.2a", "display-message -d 8000 -- hi"),
            ("3.10", "display-message -d 8000 -c a -- hi"),
        ] {
            let commands = commands(version, "750", &["a"], "hi");
            let commands: Vec<_> = commands.iter().map(|command| command.join(" ")).collect();
            assert_eq!(commands.join("; "), expected);
        }
    }
}

//! `headsup tmux init`: what a server needs beyond the options that the daemon writes.
//! It runs again on every config reload, and replaces only what tmux came with.

use anyhow::Result;

use super::badges;
use super::client::{Client, Command, words};
use super::options::ANIMATE;

const JUMP_KEY: &str = "@claude_status_jump_key";
const USUAL_JUMP_KEY: &str = "C";
/// The binding expands this option, so its shell command needs no quoting for tmux.
const JUMP: &str = "@headsup_jump";

const STOCK_WINDOW: &str = "#I:#W#{?window_flags,#{window_flags}, }";
const WINDOW: &str = "#I:#{E:@claude_badge_win}#W#{?window_flags,#{window_flags}, }";
const STOCK_RIGHT_ENDING: &str = "\"#{=21:pane_title}\" %H:%M %d-%b-%y";
const TREE: &str = "#{?pane_format,#{E:@claude_badge_pane}#{pane_current_command} #{@headsup_label},\
                    #{?window_format,#{E:@claude_badge_win}#{window_name}#{window_flags},\
                    #{session_windows} windows#{?session_attached, (attached),}}}";

/// `jump` is the shell command for the jump key. Returns whether the window list shows badges.
pub async fn init(client: &mut Client, jump: &str) -> Result<bool> {
    let mut commands: Vec<Command> = Vec::new();
    commands.extend(
        badges::STYLES.iter().map(|(name, value)| words(["set", "-goq", "--", name, value])),
    );
    commands
        .extend(badges::formats().map(|(name, value)| words(["set", "-g", "--", name, &value])));
    commands.extend([
        words(["set", "-goq", JUMP_KEY, USUAL_JUMP_KEY]),
        words(["set", "-g", "--", JUMP, jump]),
        words(["set", "-g", ANIMATE, "on"]),
    ]);
    client.run(commands).await?;

    let mut commands = Vec::new();
    let mut shows_badges = false;
    for name in ["window-status-format", "window-status-current-format"] {
        let format = show(client, name).await?;
        commands.extend((format == STOCK_WINDOW).then(|| words(["set", "-g", name, WINDOW])));
        shows_badges |= format == STOCK_WINDOW || format.contains("@claude_badge");
    }
    let right = show(client, "status-right").await?;
    if right.starts_with("#{?window_bigger") && right.ends_with(STOCK_RIGHT_ENDING) {
        commands.push(words([
            "set",
            "-g",
            "status-right",
            &format!("#{{E:@claude_badge_summary}}{right}"),
        ]));
        let is_stock_length = show(client, "status-right-length").await? == "40";
        commands.extend(is_stock_length.then(|| words(["set", "-g", "status-right-length", "60"])));
    }
    let bindings = client.run(vec![words(["list-keys", "-T", "prefix"])]).await?;
    for (key, flags) in [("w", "-Zw"), ("s", "-Zs")] {
        let is_stock = |line: &str| line.split_whitespace().skip(3).eq([key, "choose-tree", flags]);
        commands.extend(
            bindings
                .lines()
                .any(is_stock)
                .then(|| words(["bind", key, "choose-tree", flags, "-F", TREE])),
        );
    }
    let key = show(client, JUMP_KEY).await?;
    let is_the_users = |line: &str| {
        line.split_whitespace().skip_while(|word| *word != "prefix").nth(1) == Some(USUAL_JUMP_KEY)
            && !line.contains("customize-mode")
            && !line.contains(JUMP)
    };
    let is_taken = key == USUAL_JUMP_KEY && bindings.lines().any(is_the_users);
    commands.extend(
        (!key.is_empty() && !is_taken)
            .then(|| words(["bind", "--", &key, "run-shell", "-b", &format!("#{{{JUMP}}}")])),
    );
    client.run(commands).await?;
    Ok(shows_badges)
}

async fn show(client: &mut Client, option: &str) -> Result<String> {
    Ok(client.run(vec![words(["show", "-gqv", option])]).await?.trim_end_matches('\n').to_owned())
}

//! Adding our badge to a window's format, and taking it out again.

/// Names [`super::badges::WINDOW_LIST`].
const BADGE: &str = "#{E:@headsup_badge}";
/// The badge ends with `#[default]`, which here goes back to the colours that the theme has set.
const BADGE_IN_THEME: &str = "#[push-default]#{E:@headsup_badge}#[pop-default]";

/// The badge goes before the window's name, or else before everything.
pub fn with_badge(format: &str) -> String {
    let (before, after) = format.split_at(name_position(format).unwrap_or(0));
    let since_reset = before.rsplit("#[default]").next().unwrap_or_default();
    if !since_reset.contains("#[") && !since_reset.contains("#{") {
        format!("{before}{BADGE}{after}")
    } else if after.contains("default") {
        // tmux keeps one pushed default, not a stack, so ours would change what the theme's means.
        format!("{BADGE}{format}")
    } else {
        format!("{before}{BADGE_IN_THEME}{after}")
    }
}

pub fn without_badge(format: &str) -> String {
    format.replace(BADGE_IN_THEME, "").replace(BADGE, "")
}

/// Where the first part that shows the name or the title starts, outside any brackets.
fn name_position(format: &str) -> Option<usize> {
    let shows_name = |part: &str| {
        !part.starts_with("#(")
            && ["#W", "#T", "window_name", "pane_title"].iter().any(|name| part.contains(name))
    };
    let (mut closers, mut start) = (Vec::new(), 0);
    let mut characters = format.char_indices();
    while let Some((at, character)) = characters.next() {
        if closers.is_empty() {
            start = at;
        }
        let (last, character) = match character {
            '#' => {
                let (at, next) = characters.next()?;
                closers.extend("{[(".find(next).map(|index| ['}', ']', ')'][index]));
                (at, next)
            }
            '(' if closers.last() == Some(&')') => {
                closers.push(')');
                continue;
            }
            _ if closers.last() == Some(&character) => {
                closers.pop();
                (at, character)
            }
            _ => continue,
        };
        let part = &format[start..last + character.len_utf8()];
        if closers.is_empty() && !part.starts_with("#[") && shows_name(part) {
            return Some(start);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_badge_goes_before_the_name_and_inside_no_bracket() {
        // `^` is the badge, and `<^>` the badge that keeps the theme's colours.
        for marked in [
            "#I:^#W#{?window_flags,#{window_flags}, }",
            "#[fg=black,bg=blue] #I #[bg=#{@grey}] <^>#T ",
            "#[fg=red]#I <^>#{=20:window_name}",
            "#[fg=red]#I <^>#{?#{==:#W,zsh},#{b:pane_current_path},#W}",
            "#[bold]#(icon $(echo) #W) ##W <^>#W",
            "#[bold]#I#[default] ^#W#[default] ",
            "^#[bold]#I #W#[default] ",
            "^#[bold]#I #{b:pane_current_path}",
            "^",
        ] {
            let expected = marked.replace("<^>", BADGE_IN_THEME).replace('^', BADGE);
            assert_eq!(with_badge(&marked.replace("<^>", "").replace('^', "")), expected);
        }
    }

    proptest! {
        #[test]
        fn taking_the_badge_out_gives_the_format_back(format in r"([#{}()\[\]WTé, ]|default){0,24}") {
            prop_assert_eq!(without_badge(&with_badge(&format)), format);
        }
    }
}

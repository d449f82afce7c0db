//! Which changes of a screen are worth sending, so that a spinner does not stream.
//!
//! New words go at once, and so does a change to many lines. A change of digits alone, such as a
//! timer's, goes now and then. Anything else goes once it has stopped changing.

use std::time::{Duration, Instant};

use crate::terminals::screen::{Line, Screen};

const MANY_LINES: usize = 5;
const SETTLED_AFTER: Duration = Duration::from_millis(2500);
const DIGITS_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Changes {
    sent: Option<(Screen, Instant)>,
    /// The latest screen if it differs from the one sent, and when it first looked so.
    held: Option<(Screen, Instant)>,
}

impl Changes {
    pub fn observe(&mut self, screen: Screen, now: Instant) {
        let is_same = |known: &Option<(Screen, _)>| known.as_ref().is_some_and(|it| it.0 == screen);
        if is_same(&self.sent) {
            self.held = None;
        } else if !is_same(&self.held) {
            self.held = Some((screen, now));
        }
    }

    /// The screen to send now, if any.
    pub fn take_due(&mut self, now: Instant) -> Option<&Screen> {
        let (screen, _) = self.held.take_if(|(held, since)| {
            let Some((sent, sent_at)) = &self.sent else { return true };
            let differ_in = |is_kept: fn(&char) -> bool| {
                let [old, new] =
                    [sent, &*held].map(|it| it.lines.iter().flat_map(Line::chars).filter(is_kept));
                !old.eq(new)
            };
            let changed_lines = sent.lines.iter().zip(&held.lines).filter(|(old, new)| old != new);
            differ_in(|c| c.is_alphabetic())
                || changed_lines.count() >= MANY_LINES
                || now - *since >= SETTLED_AFTER
                || (now - *sent_at >= DIGITS_INTERVAL && differ_in(|c| c.is_numeric()))
        })?;
        Some(&self.sent.insert((screen, now)).0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terminals::screen::Style;

    /// The seconds at which a screen is sent, when one is seen each second.
    fn sent(screens: impl IntoIterator<Item = String>) -> Vec<u64> {
        let (mut changes, start) = (Changes::default(), Instant::now());
        let line = |text: &str| {
            let mut line = Line::default();
            line.push(text, 1, Style::default());
            line
        };
        let is_sent = |(second, text): &(u64, String)| {
            let now = start + Duration::from_secs(*second);
            changes.observe(Screen { lines: text.lines().map(line).collect() }, now);
            changes.take_due(now).is_some()
        };
        (0..).zip(screens).filter(is_sent).map(|(second, _)| second).collect()
    }

    #[test]
    fn a_spinner_is_sent_once_and_a_timer_now_and_then() {
        let spinner = || "⠋⠙⠹|/-✻".chars().cycle().take(25);
        assert_eq!(sent(spinner().map(|frame| format!("{frame} Thinking"))), [0]);
        assert_eq!(sent(spinner().zip(0..).map(|(frame, n)| format!("{frame} {n}s"))), [0, 10, 20]);
    }

    #[test]
    fn words_and_large_changes_go_at_once_and_the_rest_when_it_settles() {
        assert_eq!(sent(["a", "a", "ab", "ab中"].map(String::from)), [0, 2, 3]);
        assert_eq!(sent(["1\n".repeat(5), "2\n".repeat(5)]), [0, 1]);
        let moved = ["> yes\nno", "yes\n> no", "yes\n> no", "yes\n> no", "yes\n> no"];
        assert_eq!(sent(moved.map(String::from)), [0, 4]);
    }
}

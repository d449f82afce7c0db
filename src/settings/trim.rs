//! Leaves out the lines of `config.toml` that set nothing.
//!
//! A file that began as the template is nearly all comments and empty sections. Parsing those would
//! be a tenth of the status line's time.

/// The template's sections. Other headers are kept, so that a misspelt one is reported.
const SECTIONS: [&str; 13] = [
    "[colors]",
    "[tab]",
    "[sessions]",
    "[shell]",
    "[tmux]",
    "[notifications]",
    "[quota]",
    "[budget]",
    "[statusline]",
    "[dashboard]",
    "[card]",
    "[tray]",
    "[telemetry]",
];

pub fn without_idle_lines(source: &str) -> String {
    let (mut kept, mut section) = (String::new(), "");
    for line in source.split_inclusive('\n') {
        let text = line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line);
        if SECTIONS.contains(&text) {
            section = line;
        } else if !text.is_empty() && !is_comment(text) {
            kept.extend([std::mem::take(&mut section), line]);
        }
    }
    // Within a multi-line string, any line is text.
    if kept.contains("\"\"\"") || kept.contains("'''") { source.to_owned() } else { kept }
}

/// One that TOML forbids is left for the parser to refuse.
fn is_comment(text: &str) -> bool {
    text.starts_with('#') && !text.bytes().any(|byte| byte.is_ascii_control())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;
    use crate::settings::repeats::Repeats;
    use crate::settings::{TEMPLATE, normal_key};

    #[test]
    fn nothing_is_left_of_the_template() {
        assert_eq!(without_idle_lines(TEMPLATE), "");
        assert_eq!(without_idle_lines(&TEMPLATE.replace('\n', "\r\n")), "");
        assert_eq!(without_idle_lines("[tab]\n[tba]\n[tray]\n"), "[tab]\n[tba]\n");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_value_changes_and_no_wrong_line_passes(
            lines in prop::collection::vec(
                r#"(#[ a"'\x07]{0,2}|[ab] = (1|\[|"{3}|'{3})|\]|"{3}|'{3}|\[(tab|tray|x)\]|)\r?"#,
                0..7,
            ),
        ) {
            let values = |mut text: String| {
                Repeats::rename(&mut text);
                let table = text.parse::<toml::Table>().ok()?.into_iter();
                let set = table.filter(|(_, it)| it.as_table().is_none_or(|it| !it.is_empty()));
                Some(BTreeSet::from_iter(set.map(|(key, it)| (normal_key(&key), format!("{it:?}")))))
            };
            let source = lines.join("\n");
            prop_assert_eq!(values(without_idle_lines(&source)), values(source));
        }
    }
}

//! Text on its way into and out of tmux.

/// `text` as a format that expands to itself.
pub fn literal(text: &str) -> String {
    // tmux leaves `##[` doubled, for a style's sake, unless an empty format parts them.
    text.replace('#', "##").replace("#[", "##{?,,}[")
}

/// A session's or a window's name as it was given. tmux stores it with `\` and `$` escaped.
pub fn unescaped(name: &str) -> String {
    Vec::from_iter(name.split(r"\\").map(|part| part.replace(r"\$", "$"))).join(r"\")
}

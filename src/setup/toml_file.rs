//! A TOML file of the user's, read and written with its comments and style.

use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::DocumentMut;

use crate::platform::files::{self, TextStyle};

pub(super) fn read(path: &Path) -> Result<(DocumentMut, TextStyle)> {
    let name = path.display();
    let (text, style) =
        files::read_settings(path).with_context(|| format!("cannot read {name}"))?;
    // The parser's own message quotes the line, which may hold a key.
    let document = text.parse().ok();
    Ok((document.with_context(|| format!("{name} is not valid TOML"))?, style))
}

pub(super) fn write(path: &Path, text: &str) -> Result<()> {
    files::replace_theirs(path, text.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))
}

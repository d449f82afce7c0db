//! What the card is given: the budget, and the clips in the user's folder.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use axum::Json;
use axum::extract::{self, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::refusal::{Answer, Refusal};
use super::shared::Shared;
use crate::budget;
use crate::domain::text::plain;
use crate::platform::background;

const MAX_CLIPS: usize = 200;
const MAX_CLIP_BYTES: u64 = 32 << 20;
const MEDIA_TYPES: [(&str, &str); 10] = [
    ("aac", "audio/aac"),
    ("flac", "audio/flac"),
    ("m4a", "audio/mp4"),
    ("mp3", "audio/mpeg"),
    ("ogg", "audio/ogg"),
    ("opus", "audio/ogg"),
    ("wav", "audio/wav"),
    ("mov", "video/quicktime"),
    ("mp4", "video/mp4"),
    ("webm", "video/webm"),
];

pub async fn budget(State(shared): State<Arc<Shared>>) -> Answer {
    // The blocking task holds the lock, since it goes on even if its page gives up.
    let lock = Arc::clone(&shared.ledger_lock).lock_owned().await;
    let paths = shared.inputs.paths.clone();
    let settings = shared.inputs.settings.borrow().clone();
    let reading = spawn_blocking(move || {
        let _lock = lock;
        let budget = budget::today(&paths, &settings);
        background::return_freed_memory();
        anyhow::Ok(serde_json::to_value(budget?)?)
    });
    Ok(Json(reading.await.context("cannot read the budget")??))
}

/// A folder that cannot be used is not an error: the card says why, and plays its own sounds.
pub async fn clips(State(shared): State<Arc<Shared>>) -> Answer {
    let Some(folder) = folder(&shared) else {
        return Ok(Json(json!({"clips": [], "problem": null})));
    };
    let name = plain(&shared.inputs.paths.abbreviate(&folder));
    let listed = spawn_blocking(move || list(&folder)).await.context("cannot list the clips")?;
    let problem = listed.as_ref().err().map(|error| format!("{name}: {error:#}"));
    let clips = listed.iter().flatten().map(
        |(name, media_type)| json!({"name": name, "isVideo": media_type.starts_with("video/")}),
    );
    Ok(Json(json!({"clips": clips.collect::<Value>(), "problem": problem})))
}

pub async fn clip(
    State(shared): State<Arc<Shared>>,
    extract::Path(name): extract::Path<String>,
) -> Result<impl IntoResponse, Refusal> {
    let folder = folder(&shared);
    let reading = spawn_blocking(move || {
        let missing = || Refusal::new(StatusCode::NOT_FOUND, "there is no such clip");
        let folder = folder.ok_or_else(missing)?;
        // Only a listed name is opened, so no request can lead out of the folder.
        let mut listed = list(&folder).unwrap_or_default().into_iter();
        let (name, media_type) = listed.find(|(its, _)| *its == name).ok_or_else(missing)?;
        Ok(([(header::CONTENT_TYPE, media_type)], read(&folder.join(name))?))
    });
    reading.await.context("cannot read the clip")?
}

fn folder(shared: &Shared) -> Option<PathBuf> {
    let paths = &shared.inputs.paths;
    let settings = shared.inputs.settings.borrow();
    let is_set = !settings.card.clips.as_os_str().is_empty();
    is_set.then(|| paths.config_dir.join(paths.expand(&settings.card.clips)))
}

/// Names and media types, in the order of the names. Links and hidden files are left out.
fn list(folder: &Path) -> Result<Vec<(String, &'static str)>> {
    let clip = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
        let extension = name.rsplit_once('.')?.1;
        let &(_, media_type) =
            MEDIA_TYPES.iter().find(|it| extension.eq_ignore_ascii_case(it.0))?;
        entry.file_type().ok()?.is_file().then_some((name, media_type))
    };
    let mut clips: Vec<_> =
        fs::read_dir(folder)?.flatten().filter_map(clip).take(MAX_CLIPS + 1).collect();
    ensure!(!clips.is_empty(), "it holds no sound or video");
    ensure!(clips.len() <= MAX_CLIPS, "it holds more than {MAX_CLIPS} clips");
    clips.sort_by_cached_key(|(name, _)| (name.to_lowercase(), name.clone()));
    Ok(clips)
}

fn read(path: &Path) -> Result<Vec<u8>, Refusal> {
    // It may have become a link or a pipe since it was listed.
    let file =
        File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path);
    let file = file.context("cannot open the clip")?;
    if file.metadata().context("cannot open the clip")?.len() > MAX_CLIP_BYTES {
        let why = format!("the clip is over {} MiB", MAX_CLIP_BYTES >> 20);
        return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, why));
    }
    let mut bytes = Vec::new();
    file.take(MAX_CLIP_BYTES).read_to_end(&mut bytes).context("cannot read the clip")?;
    Ok(bytes)
}

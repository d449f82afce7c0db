//! The daemon's log, and its spans.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};
use tracing::{Level, Metadata};
use tracing_subscriber::filter::{dynamic_filter_fn, filter_fn};
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{Layer, fmt};

use crate::daemon::telemetry::Exporter;
use crate::platform::paths::Paths;

const ROTATE_AT_BYTES: usize = 5 << 20;

static DEBUG: AtomicBool = AtomicBool::new(false);
static FILE: OnceLock<Mutex<FileRotate<AppendCount>>> = OnceLock::new();

fn open(paths: &Paths) -> FileRotate<AppendCount> {
    let limit = ContentLimit::BytesSurpassed(ROTATE_AT_BYTES);
    FileRotate::new(paths.log_file(), AppendCount::new(1), limit, Compression::None, None)
}

/// For when the state folder has been made anew.
pub fn reopen(paths: &Paths) {
    if let Some(Ok(mut file)) = FILE.get().map(Mutex::lock) {
        *file = open(paths);
    }
}

pub fn set_debug(on: bool) {
    DEBUG.store(on, Ordering::Relaxed);
}

pub fn start(paths: &Paths, exporter: Option<&Exporter>) {
    let has_exporter = exporter.is_some();
    // Other crates' spans would nest every event in one trace that never ends.
    let is_wanted = filter_fn(move |metadata| {
        metadata.target().starts_with("headsup") && (metadata.is_event() || has_exporter)
    });
    let is_logged = move |metadata: &Metadata| {
        let level = if DEBUG.load(Ordering::Relaxed) { Level::DEBUG } else { Level::INFO };
        metadata.is_event() && *metadata.level() <= level
    };
    let file = FILE.get_or_init(|| Mutex::new(open(paths)));
    let to_file = fmt::layer().with_writer(|| file.make_writer()).log_internal_errors(false);
    let to_terminal = io::stderr().is_terminal().then(|| fmt::layer().with_writer(io::stderr));
    let filter = dynamic_filter_fn(move |metadata, _| is_logged(metadata)).with_callsite_filter(
        move |metadata| {
            use tracing::subscriber::Interest;
            if metadata.is_event() { Interest::sometimes() } else { Interest::never() }
        },
    );

    let spans = exporter.map(|exporter| {
        let layer = tracing_opentelemetry::layer().with_tracer(exporter.tracer());
        let layer = layer.with_location(false).with_threads(false).with_tracked_inactivity(false);
        layer.with_filter(filter_fn(|metadata| metadata.is_span()))
    });
    tracing_subscriber::registry()
        .with(to_file.and_then(to_terminal).with_filter(filter))
        .with(spans)
        .with(is_wanted)
        .init();
}

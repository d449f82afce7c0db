//! Starting the export of a signal, and noting for `status` how that went.

use anyhow::Result;

use super::health::Health;
use crate::daemon::telemetry::{Collector, Signal};
use crate::protocol::report::Export;
use crate::settings::Settings;

/// `None` if the signal is not asked for, or cannot be sent.
pub fn start<T>(
    settings: &Settings,
    signal: Signal,
    health: &Health,
    start: impl FnOnce(&Collector) -> Result<T>,
) -> Option<T> {
    let collector = Collector::find(&settings.telemetry, signal).transpose()?;
    let started = collector.and_then(|collector| Ok((start(&collector)?, collector.address())));
    health.note_export(Export {
        signal: signal.name().into(),
        endpoint: started.as_ref().ok().map(|(_, address)| address.clone()),
        problem: started.as_ref().err().map(|error| format!("{error:#}")),
    });
    started.ok().map(|(exporter, _)| exporter)
}

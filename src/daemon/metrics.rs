//! The actor that exports metrics over OTLP. It exists only if a collector is configured.
//!
//! Values are read when they are exported, on the exporter's own thread.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use opentelemetry::KeyValue;
use opentelemetry::metrics::{Meter, MeterProvider};
use opentelemetry_otlp::MetricExporter;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::metrics::SdkMeterProvider;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::actor::{Mailbox, Task, Worker};
use crate::agents::histories::Sources;
use crate::daemon::telemetry::{self, Collector};
use crate::domain::State;
use crate::hosts::{StateCounts, Views};
use crate::platform::paths::Paths;
use crate::platform::stored::Stored;
use crate::usage::calendar;
use crate::usage::ledger::{Filter, Ledger};
use crate::usage::prices::Prices;
use crate::usage::quota::readings::Readings;
use crate::usage::totals::Totals;

pub struct ViewsChanged;

/// It outlives the actor, so that a restart resets no counter.
#[derive(Clone)]
pub struct Setup {
    provider: SdkMeterProvider,
    views: watch::Receiver<Views>,
    counts: Arc<Mutex<StateCounts>>,
}

impl Setup {
    pub fn new(
        collector: &Collector,
        paths: &Paths,
        views: watch::Receiver<Views>,
        ledger_is_current: watch::Receiver<bool>,
    ) -> Result<Self> {
        let exporter = collector.configure(MetricExporter::builder().with_http())?.build()?;
        let provider = SdkMeterProvider::builder().with_resource(resource());
        let provider = provider.with_periodic_exporter(exporter).build();
        let (meter, counts) =
            (provider.meter("headsup"), Arc::new(Mutex::new(StateCounts::new(Instant::now()))));
        observe_sessions(&meter, &counts);
        observe_spending(&meter, paths.clone(), ledger_is_current);
        observe_quotas(&meter, paths.clone());
        Ok(Self { provider, views, counts })
    }
}

/// Without a name of its own, each machine would overwrite the others' series.
fn resource() -> Resource {
    let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
    let instance = format!("{host}/{}", rustix::process::getuid().as_raw());
    let ours = [KeyValue::new("host.name", host), KeyValue::new("service.instance.id", instance)];
    // Last, so that `OTEL_RESOURCE_ATTRIBUTES` wins.
    let shared = telemetry::resource();
    let shared = shared.iter().map(|(key, value)| KeyValue::new(key.clone(), value.clone()));
    Resource::builder_empty().with_attributes(ours.into_iter().chain(shared)).build()
}

pub struct Metrics {
    setup: Setup,
    _following: Task,
}

impl Worker for Metrics {
    type Message = ViewsChanged;
    type Setup = Setup;

    fn start(setup: Setup, me: Mailbox<ViewsChanged>) -> Result<Self> {
        Ok(Self { _following: me.follow(&setup.views, || ViewsChanged), setup })
    }

    async fn handle(&mut self, ViewsChanged: ViewsChanged) -> Result<()> {
        self.setup.counts.lock().count(self.setup.views.borrow().local_sessions(), Instant::now());
        Ok(())
    }

    async fn stop(&mut self) {
        let provider = self.setup.provider.clone();
        let last_export = tokio::task::spawn_blocking(move || provider.shutdown());
        let _ = tokio::time::timeout(Duration::from_secs(1), last_export).await;
    }
}

fn observe_sessions(meter: &Meter, counts: &Arc<Mutex<StateCounts>>) {
    let labels = |state: State| [KeyValue::new("state", state.name())];
    let (for_counts, for_times) = (Arc::clone(counts), Arc::clone(counts));
    meter
        .i64_observable_up_down_counter("headsup.sessions")
        .with_unit("{session}")
        .with_description("Live sessions")
        .with_callback(move |observer| {
            let tallies = for_counts.lock().at(Instant::now());
            tallies.for_each(|(state, it)| observer.observe(it.sessions.into(), &labels(state)));
        })
        .build();
    meter
        .f64_observable_counter("headsup.waiting.time")
        .with_unit("s")
        .with_description("Time that sessions have spent waiting for their user")
        .with_callback(move |observer| {
            let waits = for_times.lock().at(Instant::now()).filter(|(state, _)| state.is_wait());
            waits.for_each(|(state, it)| observer.observe(it.time.as_secs_f64(), &labels(state)));
        })
        .build();
}

fn observe_spending(meter: &Meter, paths: Paths, is_current: watch::Receiver<bool>) {
    // Nothing is sent during the first scan, whose progress would look like spending.
    let totals = move || {
        let is_current = *is_current.borrow();
        is_current.then(|| totals_by_model(&paths)).flatten().unwrap_or_default()
    };
    let totals_for_cost = totals.clone();
    let labels = |(agent, model): (String, String)| {
        vec![KeyValue::new("agent", agent), KeyValue::new("model", model)]
    };
    meter
        .u64_observable_counter("headsup.tokens")
        .with_unit("{token}")
        .with_description("Tokens of all calls in the ledger")
        .with_callback(move |observer| {
            for (key, Totals { counts, .. }) in totals() {
                let labels = labels(key);
                for (kind, count) in [
                    ("input", counts.input),
                    ("output", counts.output),
                    ("cache_creation", counts.cache_write()),
                    ("cache_read", counts.cache_read),
                ] {
                    let labels = [&labels[..], &[KeyValue::new("type", kind)]].concat();
                    observer.observe(count.unsigned_abs(), &labels);
                }
            }
        })
        .build();
    // Not a plain counter, since a lower price lowers it.
    meter
        .f64_observable_up_down_counter("headsup.cost")
        .with_unit("USD")
        .with_description("Cost of all priced calls in the ledger, at API prices")
        .with_callback(move |observer| {
            for (key, totals) in totals_for_cost() {
                totals.cost().inspect(|&cost| observer.observe(cost, &labels(key)));
            }
        })
        .build();
}

fn totals_by_model(paths: &Paths) -> Option<BTreeMap<(String, String), Totals>> {
    let ledger = Ledger::open_existing(&paths.state_dir)?;
    let (homes, mut totals) =
        (Sources::all(paths).homes(&ledger.homes().ok()?), BTreeMap::<_, Totals>::new());
    let filter = Filter { homes: Some(&homes), ..Filter::ALL };
    let read = ledger.read(&filter, &Prices::load(paths).0, |spend| {
        totals.entry((spend.origin.agent.clone(), spend.model.to_owned())).or_default().add(&spend);
    });
    read.ok().map(|()| totals)
}

fn observe_quotas(meter: &Meter, paths: Paths) {
    meter
        .f64_observable_gauge("headsup.quota.used")
        .with_unit("%")
        .with_description("The server's figure for each window that has not reset")
        .with_callback(move |observer| {
            let readings = Readings::load(&paths.state_dir).unwrap_or_default();
            for account in Sources::all(&paths).accounts() {
                // By its folder, since an e-mail address names a person.
                let folder = KeyValue::new("account", paths.abbreviate(&account.home));
                for (window, reading) in readings.all_live(&account, calendar::now()) {
                    let labels = [folder.clone(), KeyValue::new("window", window.id())];
                    observer.observe(reading.percent, &labels);
                }
            }
        })
        .build();
}

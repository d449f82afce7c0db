//! One trace for each event, from the hook's start to the terminal's reply, sent over OTLP.

mod collector;

use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use opentelemetry::Context;
use opentelemetry::trace::{Span as _, SpanContext, TraceContextExt, Tracer, TracerProvider};
use opentelemetry_otlp::SpanExporter;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::{SdkTracer, SdkTracerProvider};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use crate::session::Time;
pub use collector::{Collector, Signal, drop_foreign_variables};

/// Set once, and only if a collector is configured.
static TRACER: OnceLock<SdkTracer> = OnceLock::new();

pub fn resource() -> Resource {
    Resource::builder().with_service_name("headsup").build()
}

/// Exports spans from a thread of its own, which drops them when the collector cannot keep up.
pub struct Exporter(SdkTracerProvider);

impl Exporter {
    pub fn start(collector: &Collector) -> Result<Self> {
        let exporter = collector.configure(SpanExporter::builder().with_http())?.build()?;
        let provider = SdkTracerProvider::builder().with_resource(resource());
        Ok(Self(provider.with_batch_exporter(exporter).build()))
    }

    pub fn tracer(&self) -> SdkTracer {
        TRACER.get_or_init(|| self.0.tracer("headsup")).clone()
    }
}

impl Drop for Exporter {
    fn drop(&mut self) {
        let _ = self.0.shutdown_with_timeout(Duration::from_secs(1));
    }
}

/// When something happened, and the last span that dealt with it. It travels with the event,
/// since state passes between actors through shared values and not in messages.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    pub at: Time,
    span: Option<SpanContext>,
}

impl Cause {
    /// Starts a trace, with a root span from `at` until now for what happened outside the daemon.
    pub fn begin(name: &'static str, at: Time) -> Self {
        let span = TRACER.get().map(|tracer| {
            let builder = tracer.span_builder(name).with_start_time(SystemTime::from(at));
            builder.start_with_context(tracer, &Context::new()).span_context().clone()
        });
        Self { at, span }
    }

    pub fn untraced(at: Time) -> Self {
        Self { at, span: None }
    }

    /// Makes `span` the next step of the trace.
    pub fn leads_to(&self, span: &tracing::Span) -> Self {
        let next = self.span.clone().map(|parent| {
            let _ = span.set_parent(Context::new().with_remote_span_context(parent));
            span.context().span().span_context().clone()
        });
        Self { at: self.at, span: next }
    }
}

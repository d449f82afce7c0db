//! One trace for each event, from the hook's start to the terminal's reply.

use std::sync::OnceLock;
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use opentelemetry::Context;
use opentelemetry::trace::{Span as _, SpanContext, TraceContextExt, Tracer};
use opentelemetry_sdk::trace::SdkTracer;
use tracing_opentelemetry::OpenTelemetrySpanExt;

/// Set once, and only if a collector is configured.
pub static TRACER: OnceLock<SdkTracer> = OnceLock::new();

/// When something happened, and the last span that dealt with it. It travels with the event,
/// since state passes between actors through shared values and not in messages.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    pub at: DateTime<Utc>,
    span: Option<SpanContext>,
}

impl Cause {
    /// Starts a trace, with a root span from `at` until now for what happened outside the daemon.
    pub fn begin(name: &'static str, at: DateTime<Utc>) -> Self {
        let span = TRACER.get().map(|tracer| {
            let builder = tracer.span_builder(name).with_start_time(SystemTime::from(at));
            builder.start_with_context(tracer, &Context::new()).span_context().clone()
        });
        Self { at, span }
    }

    pub fn untraced(at: DateTime<Utc>) -> Self {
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

//! Sending traces to an OTLP collector.

mod collector;

use std::time::Duration;

use anyhow::Result;
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::SpanExporter;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::{SdkTracer, SdkTracerProvider};

use crate::platform::trace::TRACER;
pub use collector::{Collector, Signal, drop_foreign_variables};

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

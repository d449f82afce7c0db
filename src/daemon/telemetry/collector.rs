//! Where traces and metrics go, if anywhere: `[telemetry]`, and the variables of the OpenTelemetry
//! specification. The library itself reads those for headers, compression, batches and sampling.

use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result, anyhow, bail};
use opentelemetry_otlp::{Protocol, WithExportConfig, WithHttpConfig};
use reqwest::blocking::Client;
use reqwest::{Certificate, Identity};
use url::Url;

use crate::platform::http;
use crate::settings::{Telemetry, collector_url};

const DEFAULT_ENDPOINT: &str = "http://localhost:4318";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Signal {
    Traces,
    Metrics,
}

impl Signal {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// One that is set, and not empty.
#[derive(Debug)]
struct Variable {
    name: String,
    value: String,
}

impl Variable {
    /// Fails unless the value is one of `supported`, in any case.
    fn require(&self, supported: &[&str]) -> Result<()> {
        if !supported.iter().any(|it| self.value.eq_ignore_ascii_case(it)) {
            bail!("{}={} is not supported; use {}", self.name, self.value, supported.join(" or "));
        }
        Ok(())
    }

    fn read_file(&self) -> Result<Vec<u8>> {
        fs::read(&self.value).with_context(|| format!("cannot read {}={}", self.name, self.value))
    }
}

#[derive(Debug)]
pub struct Collector {
    url: Url,
    timeout: Duration,
    trusted_certificates: Option<Variable>,
    /// Our own certificate, and its key.
    identity: Option<[Variable; 2]>,
}

impl Collector {
    /// `None` if the signal is not to be sent, and an error if it cannot be sent as asked.
    pub fn find(settings: &Telemetry, signal: Signal) -> Result<Option<Self>> {
        Self::resolve(settings, signal, |name| env::var(name).ok())
    }

    fn resolve(
        settings: &Telemetry,
        signal: Signal,
        environment: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<Self>> {
        let get = |name: &str| {
            let value = environment(name).filter(|_| settings.takes_variable(name))?;
            let value = value.trim().to_owned();
            (!value.is_empty()).then(|| Variable { name: name.into(), value })
        };
        let signal_name = signal.name().to_uppercase();
        let own = |option: &str| get(&format!("OTEL_EXPORTER_OTLP_{signal_name}_{option}"));
        let shared = |option: &str| get(&format!("OTEL_EXPORTER_OTLP_{option}"));
        let option = |option: &str| own(option).or_else(|| shared(option));

        let is_disabled = |it: Variable| it.value.eq_ignore_ascii_case("true");
        if !settings.is_on() || get("OTEL_SDK_DISABLED").is_some_and(is_disabled) {
            return Ok(None);
        }
        if let Some(exporters) = get(&format!("OTEL_{signal_name}_EXPORTER")) {
            let has =
                |name| exporters.value.split(',').any(|it| it.trim().eq_ignore_ascii_case(name));
            if has("none") {
                return Ok(None);
            } else if !has("otlp") {
                exporters.require(&["otlp", "none"])?;
            }
        }
        if let Some(file) = get("OTEL_CONFIG_FILE").or(get("OTEL_EXPERIMENTAL_CONFIG_FILE")) {
            bail!("{} is not supported; use the other OTEL_* variables", file.name);
        }
        option("PROTOCOL").map_or(Ok(()), |it| it.require(&["http/protobuf"]))?;
        option("COMPRESSION").map_or(Ok(()), |it| it.require(&["gzip", "none"]))?;

        // The value is left out of the message, since an address can hold a password.
        let parse = |it: Variable| {
            collector_url(&it.value).with_context(|| format!("{} is no http or https URL", it.name))
        };
        let with_path = |mut base: Url| {
            base.set_path(&format!("{}/v1/{}", base.path().trim_end_matches('/'), signal.name()));
            base
        };
        let url = match (collector_url(&settings.endpoint), own("ENDPOINT"), shared("ENDPOINT")) {
            (Some(base), ..) => with_path(base),
            (_, Some(whole), _) => parse(whole)?,
            (.., Some(base)) => with_path(parse(base)?),
            _ => with_path(Url::parse(DEFAULT_ENDPOINT)?),
        };
        let identity = match (option("CLIENT_CERTIFICATE"), option("CLIENT_KEY")) {
            (Some(certificate), Some(key)) => Some([certificate, key]),
            (None, None) => None,
            (Some(alone), None) | (None, Some(alone)) => {
                bail!("{} is set, but a client's certificate and key go together", alone.name)
            }
        };
        let timeout = option("TIMEOUT").and_then(|it| it.value.parse::<u32>().ok());
        // The specification gives 0 for no limit.
        let timeout = timeout.map(|millis| if millis == 0 { u32::MAX } else { millis });
        let timeout = timeout.map_or(DEFAULT_TIMEOUT, |it| Duration::from_millis(it.into()));
        Ok(Some(Self { url, timeout, trusted_certificates: option("CERTIFICATE"), identity }))
    }

    /// The address without the parts that can hold a key.
    pub fn address(&self) -> String {
        self.url.origin().ascii_serialization() + self.url.path()
    }

    pub fn configure<B: WithExportConfig + WithHttpConfig>(&self, builder: B) -> Result<B> {
        // A blocking client cannot be made on a thread that runs async tasks.
        let client = thread::scope(|scope| scope.spawn(|| self.client()).join());
        let client = client.map_err(|_| anyhow!("cannot make an HTTP client"))??;
        let builder = builder.with_endpoint(self.url.as_str()).with_timeout(self.timeout);
        Ok(builder.with_protocol(Protocol::HttpBinary).with_http_client(client))
    }

    fn client(&self) -> Result<Client> {
        if self.url.scheme() == "http" {
            return Ok(http::plain_client().timeout(self.timeout).build()?);
        }
        let mut client = http::client().timeout(self.timeout);
        if let Some(trusted) = &self.trusted_certificates {
            let certificates = Certificate::from_pem_bundle(&trusted.read_file()?).ok();
            let certificates = certificates.filter(|all| !all.is_empty());
            let fault = || format!("{} holds no certificate in PEM", trusted.name);
            client = client.tls_certs_only(certificates.with_context(fault)?);
        }
        if let Some([certificate, key]) = &self.identity {
            let pem = [certificate.read_file()?, key.read_file()?].join(&b'\n');
            let fault = || format!("{} or {} is not in PEM", certificate.name, key.name);
            client = client.identity(Identity::from_pem(&pem).with_context(fault)?);
        }
        Ok(client.build()?)
    }
}

/// Takes out of this process's environment what the library must not read: another program's
/// headers, and empty variables, which the specification counts as unset.
///
/// # Safety
///
/// No other thread may be running.
pub unsafe fn drop_foreign_variables(settings: &Telemetry) {
    for (name, value) in env::vars_os() {
        let Some(name) = name.to_str().filter(|name| name.starts_with("OTEL_")) else { continue };
        if value.is_empty() || !settings.takes_variable(name) {
            // SAFETY: the caller has promised it.
            unsafe { env::remove_var(name) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `variables` are `NAME=value` words, in which `~` stands for `OTEL_EXPORTER_OTLP_`.
    fn traces_go_to(settings: &str, variables: &str) -> String {
        let variables = variables.replace('~', "OTEL_EXPORTER_OTLP_");
        let environment = |name: &str| {
            let mut pairs = variables.split(' ').filter_map(|word| word.split_once('='));
            pairs.find(|pair| pair.0 == name).map(|pair| pair.1.to_owned())
        };
        match Collector::resolve(&toml::from_str(settings).unwrap(), Signal::Traces, environment) {
            Ok(found) => found.map_or("nowhere".into(), |collector| collector.address()),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn only_the_settings_switch_it_on() {
        let theirs = "~ENDPOINT=http://theirs ~PROTOCOL=grpc";
        for (settings, expected) in [
            ("", "nowhere"),
            ("endpoint = 'https://ours/'", "https://ours/v1/traces"),
            ("endpoint = 'https://ours'\nenabled = false", "nowhere"),
        ] {
            assert_eq!(traces_go_to(settings, theirs), expected);
        }
    }

    #[test]
    fn once_enabled_the_variables_are_followed_or_refused_by_name() {
        for (variables, expected) in [
            ("~ENDPOINT= OTEL_SDK_DISABLED=1", "http://localhost:4318/v1/traces"),
            ("~ENDPOINT=https://u:secret@a/b/?key=secret", "https://a/b/v1/traces"),
            ("~ENDPOINT=http://a ~TRACES_ENDPOINT=http://b/c", "http://b/c"),
            ("OTEL_SDK_DISABLED=TRUE", "nowhere"),
            ("OTEL_TRACES_EXPORTER=None ~PROTOCOL=grpc", "nowhere"),
            ("OTEL_METRICS_EXPORTER=none OTEL_TRACES_EXPORTER=console,otlp", "http://localhost"),
            ("OTEL_TRACES_EXPORTER=zipkin", "OTEL_TRACES_EXPORTER=zipkin is not supported"),
            ("~PROTOCOL=grpc", "OTEL_EXPORTER_OTLP_PROTOCOL=grpc is not supported"),
            ("~PROTOCOL=grpc ~TRACES_PROTOCOL=HTTP/protobuf", "http://localhost"),
            ("~COMPRESSION=zstd", "OTEL_EXPORTER_OTLP_COMPRESSION=zstd is not supported"),
            ("~ENDPOINT=a:4317", "OTEL_EXPORTER_OTLP_ENDPOINT is no http or https URL"),
            ("~CLIENT_KEY=k.pem", "OTEL_EXPORTER_OTLP_CLIENT_KEY is set, but"),
            ("OTEL_CONFIG_FILE=a.yaml", "OTEL_CONFIG_FILE is not supported"),
        ] {
            let outcome = traces_go_to("enabled = true", variables);
            assert!(outcome.starts_with(expected), "{variables}: {outcome}");
        }
    }
}

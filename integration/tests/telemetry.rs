//! Whether telemetry is sent, and where to.

use std::path::Path;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use serde_json::json;

use crate::support::collector::Collector;
use crate::support::sandbox::Sandbox;
use crate::support::wait;

/// An environment that names `collector`, with a key for it.
fn pointed_at(collector: &Collector, settings: &str) -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.configure(settings);
    sandbox.env.extend([
        ("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url.clone().into()),
        ("OTEL_EXPORTER_OTLP_HEADERS", "x-key=theirs".into()),
        ("OTEL_EXPORTER_OTLP_TRACES_HEADERS", "".into()),
    ]);
    sandbox
}

/// Runs a daemon through one event and a clean stop, which sends all it has. Returns its `status`.
fn run_a_daemon(sandbox: &Sandbox) -> String {
    let mut daemon = sandbox.daemon();
    let agent = sandbox.agent("api", Vec::new());
    agent.hooks("Stop");
    agent.await_state("done");
    let status = sandbox.headsup(&["status"]);
    daemon.signal(libc::SIGTERM);
    daemon.0.wait().unwrap();
    status
}

/// Keeps a daemon running until `collector` has had both signals. Returns its `status`.
fn run_until_sent(sandbox: &mut Sandbox, collector: &Collector) -> String {
    let intervals = ["OTEL_BSP_SCHEDULE_DELAY", "OTEL_METRIC_EXPORT_INTERVAL"];
    sandbox.env.extend(intervals.map(|name| (name, "100".into())));
    let _daemon = sandbox.daemon();
    let agent = sandbox.agent("api", Vec::new());
    agent.hooks("Stop");
    for path in ["/v1/traces", "/v1/metrics"] {
        wait::until(path, || collector.heads().contains(path));
    }
    sandbox.headsup(&["status"])
}

#[test]
fn nothing_is_sent_unless_the_settings_ask_and_the_variables_allow() {
    let (collector, on) = (Collector::start(), "telemetry.enabled = true");
    for (settings, variables, said) in [
        ("", &[][..], ""),
        (on, &[("OTEL_SDK_DISABLED", "true")], "nothing is sent"),
        (on, &[("OTEL_TRACES_EXPORTER", "none"), ("OTEL_METRICS_EXPORTER", "none")], "nothing is"),
        (on, &[("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")], "PROTOCOL=grpc is not supported"),
    ] {
        let mut sandbox = pointed_at(&collector, settings);
        sandbox.env.extend(variables.iter().map(|&(name, value)| (name, value.into())));
        let status = run_a_daemon(&sandbox);
        assert!(status.contains(said) && !status.contains("go to"), "{status}");
        assert_eq!(collector.heads(), "", "{variables:?}");
    }
}

#[test]
fn an_endpoint_gets_nothing_that_was_meant_for_another_collector() {
    let (ours, theirs) = (Collector::start(), Collector::start());
    let mut sandbox = pointed_at(&theirs, &format!("telemetry.endpoint = '{}'", ours.url));
    let status = run_until_sent(&mut sandbox, &ours);
    assert!(status.contains(&format!("metrics go to {}/v1/metrics", ours.url)), "{status}");
    assert!(!ours.heads().contains("x-key"));
    assert_eq!(theirs.heads(), "");
}

#[test]
fn enabled_takes_the_variables_with_https_and_certificates_both_ways() {
    let keys = Sandbox::new();
    let [certificate, key] = self_signed(&keys);
    let collector = Collector::start_with(Some(demanding_server(&certificate, &key)));
    let mut sandbox = pointed_at(&collector, "telemetry.enabled = true");
    sandbox.env.extend([
        ("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE", certificate.clone().into()),
        ("OTEL_EXPORTER_OTLP_CLIENT_KEY", key.into()),
        ("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip".into()),
    ]);
    run_a_daemon(&sandbox);
    assert_eq!(collector.heads(), "", "the collector's certificate is not trusted");

    sandbox.env.insert("OTEL_EXPORTER_OTLP_CERTIFICATE", certificate.into());
    run_until_sent(&mut sandbox, &collector);
    let heads = collector.heads();
    let counts = ["x-key: theirs", "content-encoding: gzip"].map(|it| heads.matches(it).count());
    assert_eq!(counts, [heads.matches("post /v1/").count(); 2], "{heads}");

    sandbox.env.insert("OTEL_EXPORTER_OTLP_TRACES_CERTIFICATE", sandbox.scratch("none").into());
    let _daemon = sandbox.daemon();
    let exports = &sandbox.daemon_health()["telemetry"];
    assert!(exports[0]["problem"].as_str().unwrap().contains("TRACES_CERTIFICATE"), "{exports}");
    assert_eq!(exports[1]["endpoint"], json!(format!("{}/v1/metrics", collector.url)));
}

#[test]
fn a_service_is_given_a_collectors_key_only_if_the_settings_take_it() {
    let sandbox = pointed_at(&Collector::start(), "");
    let _service = sandbox.launchd();
    let has_the_key = || {
        sandbox.headsup(&["install", "--yes"]);
        sandbox.read("Library/LaunchAgents/dev.headsup.daemon.plist").contains("x-key")
    };
    assert!(!has_the_key());
    sandbox.configure("telemetry.enabled = true");
    assert!(has_the_key());
}

/// A certificate for 127.0.0.1, and its key.
fn self_signed(sandbox: &Sandbox) -> [std::path::PathBuf; 2] {
    sandbox.write(
        "openssl.cnf",
        "[req]\nprompt = no\ndistinguished_name = name\nx509_extensions = more\n\
         [name]\nCN = test\n[more]\nsubjectAltName = IP:127.0.0.1\n\
         extendedKeyUsage = serverAuth, clientAuth\n",
    );
    let args =
        "req -x509 -sha256 -newkey rsa:2048 -nodes -config openssl.cnf -keyout key -out cert";
    assert!(sandbox.command("openssl").args(args.split(' ')).output().unwrap().status.success());
    ["cert", "key"].map(|name| sandbox.home.join(name))
}

/// It shows this certificate, and wants the same from a client.
#[expect(deprecated, reason = "ring is the only provider that is built")]
fn demanding_server(certificate: &Path, key: &Path) -> ServerConfig {
    let certificate = CertificateDer::from_pem_file(certificate).unwrap();
    let mut trusted = RootCertStore::empty();
    trusted.add(certificate.clone()).unwrap();
    let clients = WebPkiClientVerifier::builder(Arc::new(trusted)).build().unwrap();
    let server = ServerConfig::builder().with_client_cert_verifier(clients);
    server.with_single_cert(vec![certificate], PrivateKeyDer::from_pem_file(key).unwrap()).unwrap()
}

//! The settings that all HTTP clients share.

use reqwest::blocking::{Client, ClientBuilder};
use reqwest::redirect::Policy;

/// A client that follows no redirect, which could take data to a place that the user never named.
pub fn client() -> ClientBuilder {
    // It fails only if it has been done before.
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but AWS-LC is far larger"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().redirect(Policy::none())
}

/// For `http://` alone. It trusts no certificate, and so need not load the system's.
pub fn plain_client() -> ClientBuilder {
    client().tls_certs_only([])
}

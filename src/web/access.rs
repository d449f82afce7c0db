//! Which requests are allowed. The page shows people's terminals, so every request passes through here.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use subtle::ConstantTimeEq;
use url::Url;

use super::refusal::Refusal;
use super::shared::Shared;

const HEADERS: [(&str, &str); 6] = [
    // The page has a policy of its own, which allows its script and its style.
    ("content-security-policy", "default-src 'none'; frame-ancestors 'none'"),
    // Addresses hold the token.
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
];

/// What the token of a request allows.
#[derive(Clone, Copy, PartialEq)]
pub enum Permission {
    Look,
    Answer,
}

pub async fn guard(
    State(shared): State<Arc<Shared>>,
    mut request: Request,
    next: Next,
) -> Response {
    let public_url = shared.inputs.settings.borrow().dashboard.public_url.clone();
    let answer_token = shared.inputs.answer_token.borrow().clone();
    let permission = check_site(request.headers(), public_url.as_ref()).and_then(|()| {
        check_token(request.headers(), request.uri(), &shared.token, answer_token.as_deref())
    });
    let mut response = match permission {
        Ok(permission) => {
            request.extensions_mut().insert(permission);
            next.run(request).await
        }
        Err(Refusal(status @ StatusCode::UNAUTHORIZED, _)) if wants_a_page(request.headers()) => {
            (status, Html(include_str!("assets/expired.html"))).into_response()
        }
        Err(refusal) => refusal.into_response(),
    };
    for (name, value) in HEADERS {
        response
            .headers_mut()
            .entry(HeaderName::from_static(name))
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Whether a browser is opening the address, rather than a script calling it.
fn wants_a_page(headers: &HeaderMap) -> bool {
    headers.get(header::ACCEPT).is_some_and(|it| it.as_bytes().starts_with(b"text/html"))
}

/// A proxy passes its own name on as the `Host`, or else puts ours there.
fn check_site(headers: &HeaderMap, public_url: Option<&Url>) -> Result<(), Refusal> {
    let header = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = header(header::HOST).unwrap_or_default();
    let is_public_host = public_url.is_some_and(|url| {
        let names = [url.authority(), url.host_str().unwrap_or_default()];
        names.iter().any(|name| name.eq_ignore_ascii_case(host))
    });
    if !is_loopback(host) && !is_public_host {
        let why = "the Host must be 127.0.0.1, localhost or that of the setting public_url";
        return Err(Refusal::new(StatusCode::FORBIDDEN, why));
    }
    let is_own = |origin: &str| {
        (!is_public_host && origin.strip_prefix("http://") == Some(host))
            || public_url.is_some_and(|url| url.origin().ascii_serialization() == origin)
    };
    if !header(header::ORIGIN).is_none_or(is_own) {
        return Err(Refusal::new(StatusCode::FORBIDDEN, "requests from other sites are refused"));
    }
    Ok(())
}

/// There is no cookie, since a browser would send it to every other port of this machine too.
fn check_token(
    headers: &HeaderMap,
    uri: &Uri,
    token: &str,
    answer_token: Option<&str>,
) -> Result<Permission, Refusal> {
    let in_query =
        uri.query().unwrap_or_default().split('&').find_map(|pair| pair.strip_prefix("token="));
    let as_bearer = headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, given)| given.trim());
    let is_given = |token: &str| {
        let mut given = in_query.iter().chain(&as_bearer).filter(|given| !given.is_empty());
        given.any(|given| given.as_bytes().ct_eq(token.as_bytes()).into())
    };
    if answer_token.is_some_and(is_given) {
        return Ok(Permission::Answer);
    }
    if is_given(token) {
        return Ok(Permission::Look);
    }
    let why = "the token is missing or wrong; run `headsup dashboard` for the right address";
    Err(Refusal::new(StatusCode::UNAUTHORIZED, why))
}

/// With any port, since the near end of an ssh tunnel may have another.
fn is_loopback(host: &str) -> bool {
    let is_port = |port: &str| port.parse::<u16>().is_ok();
    let name =
        host.rsplit_once(':').filter(|(_, port)| is_port(port)).map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost", "[::1]"].iter().any(|known| name.eq_ignore_ascii_case(known))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_this_machine_is_a_host() {
        for host in ["127.0.0.1:8766", "LocalHost:9000", "[::1]:1", "[::1]", "localhost"] {
            assert!(is_loopback(host), "{host}");
        }
        for host in
            ["", "localhost.example", "127.0.0.1.example:80", "localhost:80@example", "a@localhost"]
        {
            assert!(!is_loopback(host), "{host}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_query_passes_only_with_the_whole_token(query in "(token=|ab|c|&){0,5}") {
            if check_token(&HeaderMap::new(), &format!("/?{query}").parse().unwrap(), "abc", None).is_ok() {
                prop_assert!(query.split('&').any(|pair| pair == "token=abc"));
            }
        }
    }
}

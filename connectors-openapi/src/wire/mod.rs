//! From arguments to an HTTP request, and from its reply to a result.

mod base;
mod body;
mod headers;
mod pairs;
mod path;
mod reply;
mod request;
mod routes;
#[cfg(test)]
mod tests;
mod tidy;
mod values;

use connectors_core::{ActionClass, Error, ErrorKind, Risk};
use http::Method;

pub(crate) use base::{base_url, server_url};
pub(crate) use body::format_of;
pub(crate) use headers::{constant_headers, leave_out_constants};
pub(crate) use path::LITERAL;
pub(crate) use request::Request;
pub(crate) use routes::{Routes, specificity};
pub(crate) use tidy::{is_grouped, tidy};

/// The arguments of an operation. A pin that none of them declares goes to the first.
pub(crate) const GROUPS: &[&str] = &["query", "path", "headers", "cookies", "body"];

pub(crate) fn risk(method: &Method) -> Risk {
    match method.as_str() {
        "GET" | "HEAD" | "OPTIONS" | "QUERY" => Risk::Read,
        "DELETE" => Risk::Destructive,
        _ => Risk::Write,
    }
}

/// Only DELETE says what it does. A POST may send, publish or do anything else.
pub(crate) fn class(method: &Method) -> Option<ActionClass> {
    (method == Method::DELETE).then_some(ActionClass::Delete)
}

/// The methods whose handlers may run. Servers answer HEAD by running GET.
pub(crate) fn served_by(method: &Method) -> [&Method; 2] {
    [method, if method == Method::HEAD { &Method::GET } else { method }]
}

/// The names by which policy finds an operation, besides its id.
pub(crate) fn aliases(method: &Method, path: &str) -> impl Iterator<Item = String> + use<> {
    [format!("{method} {path}"), path.to_owned(), method.to_string()].into_iter()
}

/// A key of `paths` may end in a query or a fragment. A rule against its route holds for it too.
pub(crate) fn lookalikes(method: &Method, key: &str) -> impl Iterator<Item = String> + use<> {
    let route = Some(path::split(key).0).filter(|route| *route != key);
    route.map(|route| aliases(method, route)).into_iter().flatten()
}

/// The model's mistake in `argument`, whose name may be the model's own and of any length.
pub(crate) fn invalid(argument: &str, fault: &str) -> Error {
    Error::new(ErrorKind::InvalidArguments, format!("invalid arguments: `{argument:.80}` {fault}"))
}

/// The settings of a property test: quick, and the same cases on every run.
#[cfg(test)]
pub(crate) fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

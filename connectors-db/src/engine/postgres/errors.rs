//! From the driver's errors to ours.

use std::error::Error as _;

use connectors_core::{Error, ErrorKind};
use tokio_postgres::error::{Severity, SqlState};

use crate::engine::Refusal;

/// Whether the server refused one statement, and the connection goes on.
pub(super) fn is_refusal(error: &tokio_postgres::Error) -> bool {
    let severity = error.as_db_error().map(|it| it.parsed_severity());
    severity.is_some_and(|it| !matches!(it, Some(Severity::Fatal | Severity::Panic)))
}

/// Only the code is read, since the server's words can quote hidden rows.
pub(super) fn refusal(error: &tokio_postgres::Error) -> Refusal {
    let code = error.code().map_or("", SqlState::code);
    match (code.get(..2).unwrap_or_default(), code) {
        (_, "23505" | "23P01") => Refusal::Duplicate,
        (_, "23503" | "23001") => Refusal::Reference,
        (_, "23502") => Refusal::Null,
        // `P0` is what a function raises.
        ("23" | "27" | "44" | "P0", _) => Refusal::Rule,
        ("22", _) | (_, "54000") => Refusal::Value,
        (_, "42P01" | "42703" | "3F000") => Refusal::Stale,
        (_, "42501" | "25006") => Refusal::Forbidden,
        (_, "40001" | "40P01" | "55P03") => Refusal::Busy,
        (_, "57014") => Refusal::Timeout,
        (_, "0A000") => Refusal::Other("0A000 (it lacks a feature)".to_owned()),
        (_, "55000") => Refusal::Other("55000 (as for a view that was never refreshed)".to_owned()),
        _ => Refusal::Other(code.chars().filter(char::is_ascii_alphanumeric).take(5).collect()),
    }
}

/// Whether a commit that was refused may have happened all the same, as CockroachDB can report.
pub(super) fn is_ambiguous(error: &tokio_postgres::Error) -> bool {
    error.code().is_none_or(|it| it.code() == "40003" || it.code().starts_with("08"))
}

pub(super) fn lost() -> Error {
    Error::new(ErrorKind::Unavailable, "the connection to the database broke off")
}

/// Before any statement, the server's words tell of no row.
pub(super) fn not_connected(error: tokio_postgres::Error) -> Error {
    let cause = match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().chars().take(300).collect(),
        (None, Some(cause)) => cause.to_string(),
        (None, None) => error.to_string(),
    };
    let (kind, remedy) = match error.code().map_or("", SqlState::code) {
        "28000" | "28P01" => (ErrorKind::Unauthorized, ""),
        "3D000" | "42501" | "42704" | "22023" => (ErrorKind::Config, ""),
        _ if cause == "password missing" => (ErrorKind::Unauthorized, ""),
        _ if cause.contains("UnknownIssuer") => (
            ErrorKind::Config,
            ". To trust its issuer, the operator can add it to network.root_certificates",
        ),
        _ if cause.contains("invalid peer certificate") => (ErrorKind::Config, ""),
        _ if cause.contains("does not support TLS") => (
            ErrorKind::Config,
            ". For a server in network.allow, add `sslmode=disable` to the connection string",
        ),
        _ => (ErrorKind::Unavailable, ""),
    };
    Error::new(kind, format!("{cause}{remedy}"))
}

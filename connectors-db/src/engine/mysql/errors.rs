//! The driver's errors, in our words. The server's own can quote hidden rows, so only its codes count.

use connectors_core::{Error, ErrorKind, Limits};
use mysql_async::{DriverError, Error as Failure, IoError, ServerError};

use crate::engine::Refusal;

/// Whether the connection is gone, and with it the answer.
pub(super) fn is_lost(failure: &Failure) -> bool {
    match failure {
        // A shutdown, a broken socket, a killed session, or one that was idle for too long.
        Failure::Server(error) => {
            matches!(error.code, 1053 | 1152 | 1154..=1161 | 1927 | 3169 | 4031)
        }
        Failure::Io(_) => !is_too_large(failure),
        Failure::Driver(error) => {
            matches!(error, DriverError::ConnectionClosed | DriverError::PacketOutOfOrder)
        }
        _ => false,
    }
}

/// The driver does not export this error's type.
fn is_too_large(failure: &Failure) -> bool {
    let says_so =
        |error: &std::io::Error| error.to_string().contains("larger than max_allowed_packet");
    matches!(failure, Failure::Io(IoError::Io(error)) if says_so(error))
}

pub(super) fn lost() -> Error {
    Error::new(ErrorKind::Unavailable, "the connection to the database was lost")
}

pub(super) fn garbled() -> Failure {
    DriverError::UnexpectedPacket { payload: Vec::new() }.into()
}

/// Why a statement failed.
pub(super) fn failed(failure: &Failure, limits: &Limits) -> Error {
    match failure {
        _ if is_lost(failure) => lost(),
        _ if is_too_large(failure) => {
            Limits::exceeded("a row", "max_message_bytes", limits.max_message_bytes)
        }
        Failure::Server(error) => refusal(error).into(),
        _ => Error::new(ErrorKind::Upstream, "the server broke MySQL's protocol"),
    }
}

fn refusal(error: &ServerError) -> Refusal {
    match error.code {
        1022 | 1062 | 1169 | 1586 | 1761 | 1762 | 1859 => Refusal::Duplicate,
        1216 | 1217 | 1451 | 1452 => Refusal::Reference,
        1048 | 1263 | 1364 => Refusal::Null,
        1369 | 1644 | 3819 | 4025 => Refusal::Rule,
        1118 | 1153 | 1265 | 1366 | 1390 | 1411 | 1525 | 3643 => Refusal::Value,
        // Text that the column's character set cannot hold.
        1267 | 1270 | 1271 | 1300 | 3854 | 3988 => Refusal::Value,
        1049 | 1054 | 1146 | 1356 => Refusal::Stale,
        1036 | 1044 | 1142 | 1143 | 1227 | 1290 | 1370 | 1792 | 1836 => Refusal::Forbidden,
        1020 | 1205 | 1213 | 1412 | 3101 => Refusal::Busy,
        1317 | 1969 | 3024 => Refusal::Timeout,
        _ if error.state.starts_with("22") => Refusal::Value,
        code => Refusal::Other(code.to_string()),
    }
}

/// Why there is no connection. No row has been read yet, so the driver's words are safe.
pub(super) fn unreachable(failure: Failure) -> Error {
    use ErrorKind::{Config, Unauthorized, Unavailable};
    let (kind, reason) = match &failure {
        Failure::Server(error) => match error.code {
            1045 | 1130 | 1698 | 1820 | 1862 | 3118 | 4151 => {
                (Unauthorized, "the server refused the user, the password or this host".to_owned())
            }
            1044 | 1049 => (Config, "there is no such database for this user".to_owned()),
            1040 | 1203 | 1226 => (Unavailable, "the server has too many connections".to_owned()),
            3159 => (Config, "the server insists on TLS; set ssl-mode=REQUIRED".to_owned()),
            code => (Unavailable, format!("the server refused, with code {code}")),
        },
        Failure::Driver(DriverError::NoClientSslFlagFromServer) => {
            (Config, "the server does not offer TLS".to_owned())
        }
        Failure::Driver(DriverError::CleartextPluginDisabled) => {
            (Config, "the server wants the password as it is, which takes verified TLS".to_owned())
        }
        Failure::Io(IoError::Io(error)) => {
            match error.get_ref().and_then(|it| it.downcast_ref::<rustls::Error>()) {
                Some(error @ rustls::Error::InvalidCertificate(_)) => {
                    let advice = "the operator can trust its issuer in network.root_certificates";
                    (Config, format!("{error}; {advice}"))
                }
                _ => (Unavailable, error.to_string()),
            }
        }
        Failure::Io(IoError::Tls(error)) => (Config, error.to_string()),
        Failure::Driver(error) => (Unavailable, error.to_string()),
        other => (Unavailable, other.to_string()),
    };
    Error::new(kind, format!("cannot connect to the database: {reason}"))
}

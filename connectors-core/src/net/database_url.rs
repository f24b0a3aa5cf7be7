//! Connection strings in the form of a URL. No error repeats a value, since one is a password.

use std::num::NonZeroU16;

use percent_encoding::percent_decode_str;

use crate::auth::Secret;
use crate::{Error, Result};

/// `SCHEME://USER:PASSWORD@HOST:PORT,HOST:PORT/DATABASE?NAME=VALUE`, with each part decoded.
///
/// Providers often hand out a password unescaped, so it may hold a bare `@`, `/`, `?`, `#` or `:`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct DatabaseUrl {
    /// The user.
    pub user: Option<String>,
    /// The password.
    pub password: Option<Secret>,
    /// Each host and its port. A host may be empty, or the path of a socket.
    pub hosts: Vec<(String, Option<u16>)>,
    /// The database.
    pub database: Option<String>,
    /// The parameters, in order.
    pub parameters: Vec<(String, Secret)>,
}

impl DatabaseUrl {
    /// The scheme in lower case, without a client's additions, as in `jdbc:mysql:` or `mysql+pymysql:`.
    pub fn scheme(url: &str) -> Option<String> {
        let url = url.trim();
        let (scheme, _) = url.strip_prefix("jdbc:").unwrap_or(url).split_once(':')?;
        let is_plain = scheme.chars().all(|it| it.is_ascii_alphanumeric() || "+-_".contains(it));
        scheme.split('+').next().filter(|_| is_plain).map(str::to_ascii_lowercase)
    }

    /// Reads a URL of any scheme.
    pub fn parse(url: &str) -> Result<Self> {
        let (_, rest) = (url.trim().split_once("://"))
            .ok_or_else(|| invalid("it has the form SCHEME://USER:PASSWORD@HOST:PORT/DATABASE"))?;
        let (authority, query) = split_query(rest);
        let (login, place) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let (hosts, database) = place.split_once('/').unwrap_or((place, ""));
        let parameter = |pair: &str| match pair.split_once('=') {
            Some((name, value)) if !name.contains('@') => {
                Ok((decode(name)?, decode(value)?.into()))
            }
            _ => Err(invalid("a parameter has no `=`, or a `?` in the password needs to be %3F")),
        };
        let given = |text: &str| decode(text).map(|it| Some(it).filter(|it| !it.is_empty()));
        let parameters = query.split('&').filter(|pair| !pair.is_empty()).map(parameter);
        Ok(Self {
            user: given(user)?,
            password: given(password)?.map(Secret::new),
            hosts: hosts.split(',').map(host).collect::<Result<_>>()?,
            database: given(database)?,
            parameters: parameters.collect::<Result<_>>()?,
        })
    }
}

/// The query starts after the password, unless the first `@` is in the value of a parameter.
fn split_query(text: &str) -> (&str, &str) {
    let before = text.split_once('@').map_or("", |(before, _)| before);
    let has_parameter = |(path, rest): (&str, &str)| path.contains('/') && rest.contains('=');
    let start = if before.split_once('?').is_some_and(has_parameter) { 0 } else { before.len() };
    let mark = text.match_indices('?').map(|(at, _)| at).find(|at| *at >= start);
    let (authority, query) = text.split_at(mark.unwrap_or(text.len()));
    (authority, query.strip_prefix('?').unwrap_or(query))
}

fn host(text: &str) -> Result<(String, Option<u16>)> {
    let (name, number) = match text.rsplit_once(':') {
        Some(parts) if !text.ends_with(']') => parts,
        _ => (text, ""),
    };
    Ok((decode(name.trim_matches(['[', ']']))?, port(number)?))
}

pub(super) fn port(text: &str) -> Result<Option<u16>> {
    let port = (!text.is_empty()).then(|| text.parse().map(NonZeroU16::get)).transpose();
    port.map_err(|_| invalid("a port is a number from 1 to 65535"))
}

fn decode(text: &str) -> Result<String> {
    let decoded = percent_decode_str(text).decode_utf8().ok().filter(|it| !it.contains('\0'));
    decoded.map(Into::into).ok_or_else(|| invalid("write a `%` that stands for itself as %25"))
}

pub(super) fn invalid(reason: &str) -> Error {
    Error::config(format!("the connection string is not valid: {reason}"))
}

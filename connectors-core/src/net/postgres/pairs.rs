//! Both forms of a connection string, as libpq's keywords and their values.

use std::collections::BTreeMap;

use crate::Result;
use crate::net::DatabaseUrl;
use crate::net::database_url::invalid;

pub(super) type Pairs = BTreeMap<String, String>;

pub(super) const FORMS: &str =
    "it has the form postgres://USER:PASSWORD@HOST:PORT/DATABASE, or host=HOST user=USER …";

pub(super) fn from_url(url: &str) -> Result<Pairs> {
    let DatabaseUrl { user, password, hosts, database, parameters } = DatabaseUrl::parse(url)?;
    let port = |port: Option<u16>| port.map(|it| it.to_string()).unwrap_or_default();
    let (hosts, ports): (Vec<_>, Vec<_>) = hosts.into_iter().map(|it| (it.0, port(it.1))).unzip();
    let parts = [
        ("user", user),
        ("password", password.map(|it| it.expose().to_owned())),
        ("host", Some(hosts.join(","))),
        ("port", Some(ports.join(","))),
        ("dbname", database),
    ];
    let parts = parts.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
    let parameters = parameters.into_iter().map(|(name, value)| (name, value.expose().to_owned()));
    Ok(parts.chain(parameters).collect())
}

/// `name=value name = 'a \'value\''`
pub(super) fn from_keywords(mut text: &str) -> Result<Pairs> {
    let mut pairs = Pairs::new();
    while !text.is_empty() {
        let (name, rest) = text.split_once('=').ok_or_else(|| invalid(FORMS))?;
        let (name, mut value) = (name.trim(), String::new());
        if !name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') || rest.contains('\0') {
            return Err(invalid(FORMS));
        }
        let quoted = rest.trim_start().strip_prefix('\'');
        let mut characters = quoted.unwrap_or(rest.trim_start()).chars();
        loop {
            match (characters.next(), quoted.is_some()) {
                (Some('\\'), _) => value.extend(characters.next()),
                (None, true) => return Err(invalid("a quote is not closed")),
                (Some('\''), true) | (None, false) => break,
                (Some(space), false) if space.is_whitespace() => break,
                (Some(character), _) => value.push(character),
            }
        }
        pairs.insert(name.to_owned(), value);
        text = characters.as_str().trim_start();
    }
    Ok(pairs)
}

pub(super) fn to_keywords(pairs: &Pairs) -> String {
    let escaped = |value: &str| value.replace('\\', r"\\").replace('\'', r"\'");
    pairs.iter().map(|(name, value)| format!("{name}='{}' ", escaped(value))).collect()
}

//! Spots the credentials that people write into a server's URL, arguments and variables.
//!
//! What is found is scrubbed from all output, so a wrong guess damages results: a value counts
//! only when its name or its shape says so.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use url::Url;

/// A word that ends in one of these names a credential: `GITHUB_TOKEN`, `apiKey`.
const SECRET_ENDINGS: &[&str] =
    &["token", "key", "secret", "password", "passwd", "passphrase", "credential", "credentials"];
const SECRET_WORDS: &[&str] =
    &["auth", "authorization", "bearer", "cookie", "jwt", "pass", "pat", "pwd", "sig", "signature"];
/// A name that ends in one of these is about a credential, and holds none: `TOKEN_FILE`.
const ABOUT_WORDS: &[&str] = &[
    "dir", "endpoint", "file", "header", "host", "id", "limit", "method", "mode", "name", "path",
    "prefix", "sock", "ttl", "type", "uri", "url", "user", "username",
];
/// Random text goes between digits, small letters and capitals this often, and a name does not.
const FEWEST_SWITCHES: usize = 5;

/// The credentials in a value that was given under `name`, which may be empty.
pub(crate) fn in_value(name: &str, value: &str) -> Vec<String> {
    let is_switch = matches!(value, "" | "0" | "1" | "true" | "false" | "none");
    let is_path =
        ["/", "./", "~/"].iter().any(|start| value.starts_with(start)) && value.contains('.');
    let whole = (names_credential(name) && !is_switch && !is_path).then_some(value);
    let bearer =
        value.split_once("Bearer ").and_then(|(_, rest)| rest.split(['"', '\'', ' ']).next());
    let plain = whole.into_iter().chain(bearer).filter(|text| !text.is_empty()).map(str::to_owned);
    plain.chain(Url::parse(value).iter().flat_map(in_url)).collect()
}

/// The credentials in an argument: `--key=VALUE`, or a value after `--key`.
pub(crate) fn in_argument(previous: &str, argument: &str) -> Vec<String> {
    match argument.split_once('=') {
        Some((name, value))
            if !name.contains([':', '/', ' ']) && !value.trim_matches('=').is_empty() =>
        {
            in_value(name, value)
        }
        _ if argument.starts_with('-') => Vec::new(),
        _ if previous.starts_with('-') && !previous.contains('=') => in_value(previous, argument),
        _ => in_value("", argument),
    }
}

pub(crate) fn in_url(url: &Url) -> Vec<String> {
    let password = url.password().map(|password| percent_decode_str(password).decode_utf8_lossy());
    let keys =
        url.query_pairs().filter(|(name, value)| is_key(name, value)).map(|(_, value)| value);
    let is_web = matches!(url.scheme(), "http" | "https" | "ws" | "wss");
    let in_path = url.path().split('/').filter(|_| is_web).filter_map(key_in_segment);
    password.into_iter().chain(keys).chain(in_path).map(String::from).collect()
}

/// The key that a segment of a path is, if it is long and not made of words.
pub(crate) fn key_in_segment(segment: &str) -> Option<Cow<'_, str>> {
    let text = percent_decode_str(segment).decode_utf8().ok()?;
    let is_switch = |(a, b): &(u8, u8)| {
        (a.is_ascii_digit() && b.is_ascii_alphabetic())
            || (a.is_ascii_alphabetic() && b.is_ascii_digit())
            || (a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    let switches = text.bytes().zip(text.bytes().skip(1)).filter(is_switch).count();
    let is_hex = text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    (has_shape_of_key(&text) && (is_hex || switches >= FEWEST_SWITCHES)).then_some(text)
}

fn has_shape_of_key(text: &str) -> bool {
    text.len() >= 24
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=".contains(&byte))
        && text.bytes().any(|byte| byte.is_ascii_digit())
}

/// Whether a query parameter is a key, by its name or by looking random.
pub(crate) fn is_key(name: &str, value: &str) -> bool {
    let looks_random =
        has_shape_of_key(value) && value.bytes().any(|byte| byte.is_ascii_uppercase());
    !value.is_empty() && (names_credential(name) || looks_random)
}

fn names_credential(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let words = || lower.split(|c: char| !c.is_ascii_alphanumeric());
    let is_secret = |word: &str| {
        SECRET_WORDS.contains(&word) || SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending))
    };
    name != "PWD"
        && words().any(is_secret)
        && !words().next_back().is_some_and(|last| ABOUT_WORDS.contains(&last))
        && !words().any(|word| matches!(word, "no" | "public"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_count_by_name_or_shape() {
        for name in ["GITHUB_TOKEN", "apiKey", "PGPASSWORD", "MYSQL_PWD", "AWS_SECRET_ACCESS_KEY"] {
            assert_eq!(in_value(name, "hunter2"), ["hunter2"], "{name}");
        }
        for name in
            ["PWD", "REGION", "TOKEN_FILE", "SSH_KEY_PATH", "MAX_TOKENS", "AUTH_MODE", "AUTHOR"]
        {
            assert!(in_value(name, "hunter2").is_empty(), "{name}");
        }
        assert!(in_value("USE_AUTH", "true").is_empty());
        assert!(in_value("GOOGLE_APPLICATION_CREDENTIALS", "/etc/account.json").is_empty());
        assert_eq!(
            in_value("DATABASE_URL", "postgres://me:p%40ss@db/shop?sslmode=require"),
            ["p@ss"]
        );
        assert_eq!(in_value("HEADERS", r#"{"Authorization": "Bearer abc"}"#), ["abc"]);
    }

    #[test]
    fn arguments_count_by_their_flag_or_shape() {
        assert_eq!(in_argument("", "--api-key=abc"), ["abc"]);
        assert_eq!(in_argument("--token", "YWJj=="), ["YWJj=="]);
        assert_eq!(in_argument("-y", "https://example.com/mcp?key=abc&region=eu"), ["abc"]);
        assert!(in_argument("--api-key=abc", "serve").is_empty());
        assert!(in_argument("--auth", "--verbose").is_empty());
        assert!(in_argument("--no-auth", "serve").is_empty());
    }
}

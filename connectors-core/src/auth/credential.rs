//! What is attached to a request or handed to a child process.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use url::{Url, form_urlencoded};

use super::Secret;
use super::scrubber::LONG_SECRET;
use crate::{Error, Result};

/// Headers that say where a request goes and where it ends. Only the transport writes them.
pub(crate) const FRAMING_HEADERS: [HeaderName; 7] = [
    header::HOST,
    header::CONTENT_LENGTH,
    header::TRANSFER_ENCODING,
    header::CONNECTION,
    header::UPGRADE,
    header::TE,
    header::TRAILER,
];

/// The headers, query parameters and child variables that prove who is calling. Cheap to clone.
///
/// The default is empty. Values lose the stray whitespace that comes with pasting, and an error
/// never shows one.
///
/// ```
/// use connectors_core::auth::Credential;
///
/// let credential = Credential::bearer("s3cr3t")?.with_header("X-Workspace-Key", "k3y")?;
/// assert!(!format!("{credential:?}").contains("s3cr3t"));
/// # Ok::<(), connectors_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Credential(Arc<Parts>);

#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Parts {
    headers: HeaderMap,
    query: BTreeMap<String, Secret>,
    env: BTreeMap<String, Secret>,
    /// Every piece of the above that would do harm if a source echoed it.
    secrets: Vec<Secret>,
}

impl Default for Credential {
    fn default() -> Self {
        static EMPTY: LazyLock<Credential> = LazyLock::new(|| Credential(Arc::default()));
        EMPTY.clone()
    }
}

impl Credential {
    /// `Authorization: Bearer TOKEN`. A token that already has that prefix does not get a second.
    pub fn bearer(token: impl Into<Secret>) -> Result<Self> {
        let token = trimmed(&token.into(), "the bearer token")?;
        let token = match token.expose().split_once(' ') {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("bearer") => rest.trim_start(),
            _ => token.expose(),
        };
        Self::default().with_header("Authorization", format!("Bearer {token}"))
    }

    /// HTTP basic authentication. The password may be empty.
    pub fn basic(username: impl Into<Secret>, password: impl Into<Secret>) -> Result<Self> {
        let (username, password) = (username.into(), password.into());
        // A password may really end in a space.
        let (username, password) =
            (username.expose().trim(), password.expose().trim_matches(['\r', '\n']));
        if username.is_empty() && password.is_empty() {
            return Err(Error::config("auth: the username and password are both empty"));
        }
        if username.contains(':') {
            return Err(Error::config("auth: a basic username cannot contain `:`"));
        }
        let encoded = BASE64.encode(format!("{username}:{password}"));
        let mut credential =
            Self::default().with_header("Authorization", format!("Basic {encoded}"))?;
        let secrets = &mut credential.parts().secrets;
        secrets.push(password.into());
        // Many APIs take their key as the username, with no password or a lone `x`.
        if password.len() <= 1 {
            secrets.push(username.into());
        }
        Ok(credential)
    }

    /// Adds a header. The value includes its prefix, if any, as in `Token abc`.
    pub fn with_header(mut self, name: &str, value: impl Into<Secret>) -> Result<Self> {
        // A bad name is not shown: it is often the whole header line, value and all.
        let name = HeaderName::try_from(name)
            .map_err(|_| Error::config("auth: a header name has a space, a colon or another character that it may not have"))?;
        if FRAMING_HEADERS.contains(&name) {
            return Err(Error::config(format!("auth: the header `{name}` cannot be set")));
        }
        let secret = trimmed(&value.into(), &format!("the header `{name}`"))?;
        let mut value = HeaderValue::from_str(secret.expose()).map_err(|_| {
            Error::config(format!(
                "auth: the header `{name}` has a line break or another control character"
            ))
        })?;
        value.set_sensitive(true);
        let parts = self.parts();
        if !matches!(parts.headers.try_insert(&name, value), Ok(None)) {
            return Err(Error::config(format!("auth: the header `{name}` is given twice")));
        }
        parts.secrets.extend(secrets_in_header(secret.expose()).map(Secret::from));
        Ok(self)
    }

    /// Adds a query parameter.
    pub fn with_query(mut self, name: &str, value: impl Into<Secret>) -> Result<Self> {
        if name.is_empty() {
            return Err(Error::config("auth: a query parameter has no name"));
        }
        let value = trimmed(&value.into(), &format!("the query parameter `{name}`"))?;
        let parts = self.parts();
        parts.secrets.push(value.clone());
        parts.query.insert(name.to_owned(), value);
        Ok(self)
    }

    /// Adds an environment variable for a child process.
    pub fn with_env(mut self, name: &str, value: impl Into<Secret>) -> Result<Self> {
        if name.is_empty() || name.contains(['=', '\0']) {
            return Err(Error::config(
                "auth: a variable's name is empty, or has `=` or a NUL in it",
            ));
        }
        let given = value.into();
        let value = trimmed(&given, &format!("the variable `{name}`"))?;
        if value.expose().contains('\0') {
            return Err(Error::config(format!("auth: the variable `{name}` has a NUL in it")));
        }
        let parts = self.parts();
        parts.secrets.push(value.clone());
        // Several lines are a file, such as a private key, whose last line break matters.
        let is_file = value.expose().contains('\n');
        parts.env.insert(name.to_owned(), if is_file { given } else { value });
        Ok(self)
    }

    /// Whether there is nothing to attach.
    pub fn is_empty(&self) -> bool {
        self.0.secrets.is_empty()
    }

    /// The environment variables for a child process.
    pub fn env(&self) -> impl Iterator<Item = (&str, &Secret)> {
        self.0.env.iter().map(|(name, value)| (name.as_str(), value))
    }

    pub(super) fn secrets(&self) -> &[Secret] {
        &self.0.secrets
    }

    /// Writes the headers and query parameters over any of the same names.
    pub(crate) fn attach(&self, url: &mut Url, headers: &mut HeaderMap) {
        for (name, value) in &self.0.headers {
            headers.insert(name, value.clone());
        }
        self.remove_from(url);
        for (name, value) in &self.0.query {
            url.query_pairs_mut().append_pair(name, value.expose());
        }
    }

    /// Takes this credential's query parameters out of `url`, and leaves the others spelt as they were.
    pub(crate) fn remove_from(&self, url: &mut Url) {
        let Some(query) = url.query().filter(|_| !self.0.query.is_empty()) else { return };
        let is_ours = |pair: &str| {
            form_urlencoded::parse(pair.as_bytes())
                .any(|(name, _)| self.0.query.contains_key(&*name))
        };
        let rest = query.split('&').filter(|pair| !is_ours(pair)).collect::<Vec<_>>().join("&");
        url.set_query((!rest.is_empty()).then_some(&rest));
    }

    fn parts(&mut self) -> &mut Parts {
        Arc::make_mut(&mut self.0)
    }
}

fn trimmed(value: &Secret, what: &str) -> Result<Secret> {
    match value.expose().trim() {
        "" => Err(Error::config(format!("auth: {what} is empty"))),
        text => Ok(text.into()),
    }
}

/// A header's value, the part after its scheme, and the long values inside one like `a=1; session="abc"`.
fn secrets_in_header(value: &str) -> impl Iterator<Item = &str> {
    let is_scheme =
        |word: &str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let rest = value
        .split_once(' ')
        .filter(|(word, _)| is_scheme(word))
        .map(|(_, rest)| rest.trim_start());
    let fields = value
        .split([';', ','])
        .filter_map(|field| Some(field.split_once('=')?.1.trim_matches([' ', '"'])))
        .filter(|field| field.len() >= LONG_SECRET);
    std::iter::once(value).chain(rest).chain(fields)
}

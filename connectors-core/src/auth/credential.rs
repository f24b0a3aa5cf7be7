//! What is attached to a request or handed to a child process.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use url::{Url, form_urlencoded};

use super::scrubber::LONG_SECRET;
use super::{Place, Places, Secret};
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
    /// What the `Authorization` header holds, if a source may want it elsewhere.
    movable: Option<Movable>,
    handle: Option<Secret>,
    /// Every piece of the above that would do harm if a source echoed it.
    secrets: Vec<Secret>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Movable {
    Token(Secret),
    Key(Secret),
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
        let mut credential =
            Self::default().with_header("Authorization", format!("Bearer {token}"))?;
        credential.parts().movable = Some(Movable::Token(token.into()));
        Ok(credential)
    }

    /// A key that goes where a request's [`Places`] say, and otherwise as a bearer token.
    pub fn api_key(key: impl Into<Secret>) -> Result<Self> {
        let key = trimmed(&key.into(), "the API key")?;
        let mut credential = Self::bearer(key.clone())?;
        let parts = credential.parts();
        parts.secrets.extend(secrets_in_header(key.expose()).map(Secret::from));
        parts.movable = Some(Movable::Key(key));
        Ok(credential)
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

    /// A broker's handle, which is never attached.
    pub(crate) fn brokered(handle: Secret) -> Self {
        let mut credential = Self::default().hiding([handle.clone()].into_iter());
        credential.parts().handle = Some(handle);
        credential
    }

    /// What the kind's [`Broker`](super::Broker) calls the account, if it keeps it.
    pub fn handle(&self) -> Option<&Secret> {
        self.0.handle.as_ref()
    }

    /// Has these scrubbed too, although they are never attached.
    pub(super) fn hiding(mut self, secrets: impl Iterator<Item = Secret>) -> Self {
        self.parts().secrets.extend(secrets);
        self
    }

    /// Whether there is nothing to attach.
    pub fn is_empty(&self) -> bool {
        self.0.secrets.is_empty()
    }

    /// The environment variables for a child process.
    pub fn env(&self) -> impl Iterator<Item = (&str, &Secret)> {
        self.0.env.iter().map(|(name, value)| (name.as_str(), value))
    }

    pub(crate) fn secrets(&self) -> &[Secret] {
        &self.0.secrets
    }

    /// This credential with its key or token in the place that a request names.
    pub(crate) fn placed(&self, places: &Places) -> Result<Self> {
        let (key, place) = match &self.0.movable {
            Some(Movable::Key(key)) => (key, places.for_key()),
            Some(Movable::Token(token)) => (token, places.for_token()),
            None => return Ok(self.clone()),
        };
        let moved = match place {
            None | Some(Place::Bearer) => return Ok(self.clone()),
            Some(Place::Header(name)) => Self::default().with_header(name, key.clone())?,
            Some(Place::Query(name)) => Self::default().with_query(name, key.clone())?,
            Some(Place::Cookie(name)) => {
                Self::default().with_header("Cookie", format!("{name}={}", key.expose()))?
            }
            Some(Place::Basic) => {
                let (username, password) =
                    key.expose().split_once(':').unwrap_or((key.expose(), ""));
                Self::basic(username, password)?
            }
        };
        let mut placed = self.clone();
        let parts = placed.parts();
        parts.headers.remove(header::AUTHORIZATION);
        moved.write_headers(&mut parts.headers);
        parts.query.extend(moved.0.query.clone());
        Ok(placed)
    }

    /// Writes the headers, cookies and query parameters over any of the same names.
    pub(crate) fn attach(&self, url: &mut Url, headers: &mut HeaderMap) {
        self.write_headers(headers);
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

    fn write_headers(&self, headers: &mut HeaderMap) {
        for (name, value) in &self.0.headers {
            let theirs = headers.get(name).filter(|_| name == header::COOKIE);
            let merged = theirs.and_then(|theirs| merge_cookies(value, theirs));
            headers.insert(name, merged.unwrap_or_else(|| value.clone()));
        }
    }

    fn parts(&mut self) -> &mut Parts {
        Arc::make_mut(&mut self.0)
    }
}

/// Our cookies, and then those of `theirs` that have other names.
fn merge_cookies(ours: &HeaderValue, theirs: &HeaderValue) -> Option<HeaderValue> {
    fn name(cookie: &str) -> &str {
        cookie.split('=').next().unwrap_or_default().trim()
    }
    let (ours, theirs) = (ours.to_str().ok()?, theirs.to_str().ok()?);
    let is_ours =
        |cookie: &str| ours.split(';').any(|it| name(it).eq_ignore_ascii_case(name(cookie)));
    let others = theirs.split(';').map(str::trim).filter(|cookie| !is_ours(cookie));
    let all: Vec<_> = std::iter::once(ours).chain(others).collect();
    let mut merged = HeaderValue::try_from(all.join("; ")).ok()?;
    merged.set_sensitive(true);
    Some(merged)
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

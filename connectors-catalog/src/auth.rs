//! The ways to authenticate that an entry offers, and the auth method that each comes to.

use std::fmt;

use connectors_core::auth::{Auth, OAuth, Quirks, Secret};
use connectors_core::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// How a preset can be authenticated. With nothing set, that is not known.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AuthChoices {
    /// Whether it connects without any credential.
    pub optional: bool,
    /// The settings of its sign-in, which may hold slots.
    #[serde(skip_serializing)]
    pub(crate) oauth: Option<Value>,
    /// A built-in provider, whose settings `oauth` adds to.
    #[serde(skip_serializing)]
    pub(crate) provider: Option<String>,
    /// Whether its sign-in needs an OAuth client that was registered with the vendor beforehand.
    pub needs_client: bool,
    /// The key or token that it takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<Key>,
}

/// What connecting takes, in a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Badge {
    /// Nothing.
    Ready,
    /// A sign-in.
    #[serde(rename = "oauth")]
    OAuth,
    /// A key or a token.
    ApiKey,
    /// It is not known. The server is asked, and any auth method can be given.
    Unknown,
}

/// A key or a token that a preset takes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Key {
    /// Where it is sent.
    pub place: KeyPlace,
    /// What stands before it in its header, such as a scheme of the vendor's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scheme: Option<String>,
    /// What to tell the person who is asked for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// What to tell one who gives a key of an unwise sort.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<KeyWarning>,
}

/// Where a [`Key`] is sent.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum KeyPlace {
    /// `Authorization: Bearer KEY`.
    #[default]
    Bearer,
    /// The header of this name.
    Header(String),
    /// The query parameter of this name.
    Query(String),
    /// This variable of the child process.
    Env(String),
    /// The password of basic authentication.
    Basic {
        /// What is added to the user's name.
        username_suffix: String,
    },
}

/// A warning about the keys of one sort.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct KeyWarning {
    /// How they start.
    pub prefix: String,
    /// The warning.
    pub message: String,
}

impl AuthChoices {
    /// Each way to connect. A connection whose auth is `auto` takes the first.
    pub fn badges(&self) -> Vec<Badge> {
        let offered = [
            self.optional.then_some(Badge::Ready),
            self.oauth.as_ref().map(|_| Badge::OAuth),
            self.key.as_ref().map(|_| Badge::ApiKey),
        ];
        let badges = Vec::from_iter(offered.into_iter().flatten());
        if badges.is_empty() { vec![Badge::Unknown] } else { badges }
    }

    /// What to tell a person about the key that they gave. It is taken all the same.
    pub fn warning(&self, key: &Secret) -> Option<&str> {
        let KeyWarning { prefix, message } = self.key.as_ref()?.warning.as_ref()?;
        without_scheme(key.expose(), "Bearer").starts_with(prefix).then_some(message)
    }

    /// What `given` stands for. A method that the entry does not list passes, since lists have gaps.
    pub(crate) fn complete(&self, given: &Auth, oauth: Option<OAuth>) -> Result<Auth> {
        Ok(match (given, oauth, &self.key) {
            (Auth::Auto, ..) if self.optional => Auth::Auto,
            (Auth::Auto, Some(ours), _) => Auth::oauth(ours),
            (Auth::Auto, None, Some(key)) => key.placed(&Secret::default()),
            (Auth::OAuth(theirs), Some(ours), _) => Auth::oauth(merged(theirs, ours)),
            (_, _, Some(key @ Key { place: KeyPlace::Basic { username_suffix }, .. })) => {
                match given {
                    Auth::Basic { username, password } => {
                        Auth::basic(with_suffix(username, username_suffix), password.clone())
                    }
                    Auth::ApiKey(_) => {
                        return Err(Error::config(format!(
                            "auth: give {{basic: {{username: .., password: ..}}}}. {}",
                            key.hint.as_deref().unwrap_or("The key is the password.")
                        )));
                    }
                    other => other.clone(),
                }
            }
            (Auth::Bearer(secret) | Auth::ApiKey(secret), _, Some(key)) => key.placed(secret),
            (other, ..) => other.clone(),
        })
    }
}

impl Key {
    fn placed(&self, key: &Secret) -> Auth {
        let key = match &self.scheme {
            Some(scheme) if !key.expose().trim().is_empty() => {
                format!("{scheme} {}", without_scheme(key.expose(), scheme)).into()
            }
            _ => key.clone(),
        };
        match &self.place {
            KeyPlace::Bearer => Auth::Bearer(key),
            KeyPlace::Header(name) => Auth::header(name, key),
            KeyPlace::Query(name) => Auth::query(name, key),
            KeyPlace::Env(name) => Auth::env(name, key),
            KeyPlace::Basic { .. } => Auth::basic("", key),
        }
    }
}

/// People paste a key with or without what goes before it.
fn without_scheme<'a>(key: &'a str, scheme: &str) -> &'a str {
    match key.trim().split_once(' ') {
        Some((first, rest)) if first.eq_ignore_ascii_case(scheme) => rest.trim_start(),
        _ => key.trim(),
    }
}

fn with_suffix(username: &Secret, suffix: &str) -> String {
    let name = username.expose().trim();
    if name.is_empty() || name.ends_with(suffix) { name.into() } else { format!("{name}{suffix}") }
}

/// The connection's own settings, with their blanks filled from the entry's.
fn merged(theirs: &OAuth, ours: OAuth) -> OAuth {
    let mut all = theirs.clone();
    // Half of one server and half of another would send one's codes to the other.
    if [&all.issuer, &all.authorization_url, &all.token_url].iter().all(|it| it.is_none()) {
        (all.issuer, all.authorization_url) = (ours.issuer, ours.authorization_url);
        all.token_url = ours.token_url;
        all.revocation_url = all.revocation_url.or(ours.revocation_url);
    }
    all.resource = all.resource.or(ours.resource);
    if all.scopes.is_empty() {
        all.scopes = ours.scopes;
    }
    if all.quirks == Quirks::default() {
        all.quirks = ours.quirks;
    }
    for (name, value) in ours.authorization_params {
        all.authorization_params.entry(name).or_insert(value);
    }
    all
}

impl fmt::Display for Badge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ready => "ready",
            Self::OAuth => "OAuth",
            Self::ApiKey => "API key",
            Self::Unknown => "unknown",
        })
    }
}

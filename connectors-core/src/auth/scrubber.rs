//! Removes credentials from whatever a source sends back.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, STANDARD_PAD_INDIFFERENT};
use memchr::memmem;
use parking_lot::RwLock;
use regex::bytes::{NoExpand, Regex};
use serde_json::{Map, Value};

use super::{Credential, Secret, spellings};
use crate::{Content, Error, Output};

/// A secret with fewer characters turns up in honest data too often to be removed from it.
pub(super) const LONG_SECRET: usize = 8;
/// A reply may still echo a credential that has since been replaced.
const REMEMBERED_CREDENTIALS: usize = 8;

/// Replaces secrets with `[redacted]`, whether they are raw, percent-encoded, JSON-escaped or in base64.
///
/// Clones share what they know, so one that is kept also scrubs the account's later credentials.
///
/// ```
/// use connectors_core::auth::Scrubber;
///
/// let scrubber = Scrubber::new(["p@ss word".into()]);
/// assert_eq!(scrubber.text("bad key: p%40ss+word"), "bad key: [redacted]");
/// ```
#[derive(Clone, Default)]
pub struct Scrubber(Arc<RwLock<Arc<Known>>>);

#[derive(Default)]
struct Known {
    fixed: Vec<Secret>,
    /// Newest first.
    credentials: Vec<Credential>,
    all: OnceLock<Matcher>,
    long: OnceLock<Matcher>,
    longest: OnceLock<usize>,
}

impl Scrubber {
    /// A scrubber of these secrets.
    pub fn new(secrets: impl IntoIterator<Item = Secret>) -> Self {
        let known = Known { fixed: secrets.into_iter().collect(), ..Known::default() };
        Self(Arc::new(RwLock::new(Arc::new(known))))
    }

    /// Whether it knows no secret, and so changes nothing.
    pub fn is_empty(&self) -> bool {
        self.0.read().secrets().next().is_none()
    }

    /// No spelling of any secret has more bytes than this. To cut a text, keep this many more
    /// than you want, so that a secret on the cut is seen whole.
    pub fn longest(&self) -> usize {
        let known = self.known();
        *known.longest.get_or_init(|| known.secrets().map(spellings::longest).max().unwrap_or(0))
    }

    /// `text` without any secret, however short.
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.known().all().scrubbed(text).map_or(Cow::Borrowed(text), Cow::Owned)
    }

    /// `error` without any secret, however short.
    pub fn error(&self, error: Error) -> Error {
        match self.known().all().scrubbed(error.message()) {
            Some(message) => error.map_message(|_| message),
            None => error,
        }
    }

    /// Removes secrets of 8 or more characters from every string, key and number of `value`.
    pub fn data(&self, value: &mut Value) {
        if !self.is_empty() {
            self.known().long().value(value);
        }
    }

    /// Removes secrets from every part of `output`: all of them from a failure, and from a success
    /// those of 8 or more characters.
    pub fn output(&self, output: &mut Output) {
        if self.is_empty() {
            return;
        }
        let known = self.known();
        let matcher = if output.is_error { known.all() } else { known.long() };
        for content in &mut output.content {
            matcher.content(content, known.long());
        }
        if let Some(structured) = &mut output.structured {
            matcher.value(structured);
        }
    }

    /// About the first `length` bytes, scrubbed. A secret that lies across the cut goes whole.
    pub(crate) fn head(&self, bytes: &[u8], length: usize) -> String {
        let known = self.known();
        let end = match known.all().judge(bytes) {
            Verdict::Suspect(regex) => regex
                .find_iter(bytes)
                .take_while(|found| found.start() < length)
                .fold(length, |end, found| end.max(found.end())),
            Verdict::Clean | Verdict::Unknown => length,
        };
        let head = String::from_utf8_lossy(bytes.get(..end).unwrap_or(bytes));
        known.all().scrubbed(&head).unwrap_or_else(|| head.into_owned())
    }

    pub(crate) fn learn(&self, credential: &Credential) {
        if credential.is_empty() || self.0.read().credentials.first() == Some(credential) {
            return;
        }
        let mut known = self.0.write();
        let earlier = known.credentials.iter().filter(|earlier| *earlier != credential);
        let credentials = std::iter::once(credential)
            .chain(earlier)
            .take(REMEMBERED_CREDENTIALS)
            .cloned()
            .collect();
        *known = Arc::new(Known { fixed: known.fixed.clone(), credentials, ..Known::default() });
    }

    fn known(&self) -> Arc<Known> {
        Arc::clone(&self.0.read())
    }
}

impl fmt::Debug for Scrubber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scrubber").finish_non_exhaustive()
    }
}

impl Known {
    fn secrets(&self) -> impl Iterator<Item = &str> {
        let secrets =
            self.fixed.iter().chain(self.credentials.iter().flat_map(Credential::secrets));
        secrets.map(|secret| secret.expose().trim()).filter(|secret| !secret.is_empty())
    }

    fn all(&self) -> &Matcher {
        self.all.get_or_init(|| Matcher::new(self.secrets()))
    }

    fn long(&self) -> &Matcher {
        self.long.get_or_init(|| {
            Matcher::new(self.secrets().filter(|secret| secret.chars().count() >= LONG_SECRET))
        })
    }
}

/// Compiling the expression takes more time and memory than all else in a session, and few sources
/// ever echo a secret. So it waits for a text that holds one of the landmarks.
struct Matcher {
    secrets: Vec<Secret>,
    landmarks: Vec<Secret>,
    expression: OnceLock<Option<Regex>>,
}

enum Verdict<'a> {
    Clean,
    Suspect(&'a Regex),
    /// The secrets are too large to search for, so the text cannot be vouched for.
    Unknown,
}

impl Matcher {
    fn new<'a>(secrets: impl Iterator<Item = &'a str>) -> Self {
        let secrets: Vec<_> = secrets.map(Secret::from).collect();
        let landmarks = spellings::landmarks(secrets.iter().map(Secret::expose));
        Self {
            landmarks: landmarks.map(Secret::from).collect(),
            secrets,
            expression: OnceLock::new(),
        }
    }

    fn judge(&self, bytes: &[u8]) -> Verdict<'_> {
        let is_in = |landmark: &Secret| memmem::find(bytes, landmark.expose().as_bytes()).is_some();
        if !self.landmarks.iter().any(is_in) {
            return Verdict::Clean;
        }
        let compile = || spellings::expression(self.secrets.iter().map(Secret::expose)).ok();
        self.expression.get_or_init(compile).as_ref().map_or(Verdict::Unknown, Verdict::Suspect)
    }

    /// `bytes` without secrets, if there were any.
    fn scrubbed_bytes(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let redacted = Secret::REDACTED.as_bytes();
        match self.judge(bytes) {
            Verdict::Suspect(regex) if regex.is_match(bytes) => {
                Some(regex.replace_all(bytes, NoExpand(redacted)).into_owned())
            }
            Verdict::Unknown => Some(redacted.to_vec()),
            Verdict::Clean | Verdict::Suspect(_) => None,
        }
    }

    fn scrubbed(&self, text: &str) -> Option<String> {
        // Matches are whole characters, so nothing is lost.
        self.scrubbed_bytes(text.as_bytes())
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    fn string(&self, text: &mut String) {
        if let Some(scrubbed) = self.scrubbed(text) {
            *text = scrubbed;
        }
    }

    fn value(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.string(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Object(map) => self.map(map),
            Value::Number(number) => {
                if let Some(scrubbed) = self.scrubbed(&number.to_string()) {
                    *value = scrubbed.into();
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }

    fn map(&self, map: &mut Map<String, Value>) {
        map.values_mut().for_each(|value| self.value(value));
        if map.keys().any(|key| self.scrubbed(key).is_some()) {
            *map = std::mem::take(map)
                .into_iter()
                .map(|(key, value)| (self.scrubbed(&key).unwrap_or(key), value))
                .collect();
        }
    }

    /// Scrubs the bytes that `data` encodes. Binary data holds short secrets by chance, so `binary` judges it.
    fn base64(&self, data: &mut String, binary: &Self) {
        let packed: Vec<u8> = data.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
        let Ok(bytes) = STANDARD_PAD_INDIFFERENT.decode(packed) else { return self.string(data) };
        let matcher = if str::from_utf8(&bytes).is_ok() { self } else { binary };
        match matcher.scrubbed_bytes(&bytes) {
            Some(scrubbed) => *data = STANDARD.encode(scrubbed),
            // A token is often valid base64 itself.
            None => binary.string(data),
        }
    }

    fn content(&self, content: &mut Content, binary: &Self) {
        let extra = match content {
            Content::Text { text, extra } => {
                self.string(text);
                extra
            }
            Content::Image { data, mime_type, extra }
            | Content::Audio { data, mime_type, extra } => {
                self.base64(data, binary);
                self.string(mime_type);
                extra
            }
            Content::Resource { resource, extra } => {
                self.string(&mut resource.uri);
                resource
                    .mime_type
                    .iter_mut()
                    .chain(&mut resource.text)
                    .for_each(|text| self.string(text));
                resource.blob.iter_mut().for_each(|blob| self.base64(blob, binary));
                self.map(&mut resource.extra);
                extra
            }
            Content::ResourceLink { uri, name, extra } => {
                self.string(uri);
                self.string(name);
                extra
            }
            Content::Other(value) => return self.value(value),
        };
        self.map(extra);
    }
}

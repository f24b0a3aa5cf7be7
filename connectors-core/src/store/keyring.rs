//! The keys that secrets are sealed with.

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use secrecy::{ExposeSecret as _, SecretBox};

use crate::auth::Secret;
use crate::{Digest, Error, Result, digest};

/// A 256-bit sealing key. Its text form is 32 bytes in base64 or hex.
#[derive(Clone)]
pub struct Key {
    id: Arc<str>,
    bytes: Arc<SecretBox<[u8; 32]>>,
}

impl Key {
    /// A key of these bytes, which must be random.
    pub fn new(bytes: [u8; 32]) -> Self {
        let id = format!("{:.16}", Digest::of_bytes(&[b"key id".as_slice(), &bytes].concat()));
        Self { id: id.into(), bytes: Arc::new(Box::new(bytes).into()) }
    }

    /// A new random key.
    pub fn generate() -> Result<Self> {
        digest::random().map(Self::new)
    }

    /// Names the key in what it seals, and tells nothing about it.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The text form, for saving it.
    pub fn to_secret(&self) -> Secret {
        BASE64.encode(self.bytes()).into()
    }

    pub(super) fn bytes(&self) -> &[u8; 32] {
        self.bytes.expose_secret()
    }
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let bytes = hex::decode(text).ok().or_else(|| BASE64.decode(text).ok());
        bytes.and_then(|bytes| bytes.try_into().ok()).map(Self::new).ok_or_else(|| {
            Error::config(
                "a sealing key is 32 bytes in base64 or hex; `openssl rand -base64 32` makes one",
            )
        })
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Key").field("id", &self.id).finish_non_exhaustive()
    }
}

/// Where sealing keys come from. It is asked at every use, so cache what is slow.
pub trait Keyring: Send + Sync + 'static {
    /// The key that new records are sealed with.
    fn current(&self) -> Result<Key>;

    /// The key with this [id](Key::id), if it is still known.
    fn find(&self, id: &str) -> Result<Option<Key>>;
}

/// A fixed [`Keyring`]. Its text form is keys separated by commas, the current one first.
#[derive(Debug, Clone)]
pub struct Keys {
    current: Key,
    others: Vec<Key>,
}

impl Keys {
    /// A keyring of one key.
    pub fn new(current: Key) -> Self {
        Self { current, others: Vec::new() }
    }

    /// Adds a key that only opens records: one that is being retired, or is about to be current.
    #[must_use]
    pub fn with_other(mut self, key: Key) -> Self {
        self.others.push(key);
        self
    }

    /// For a store that ends with the process. All hubs in it get the same key, so they can share one.
    pub(crate) fn of_this_process() -> Result<Self> {
        static KEY: OnceLock<Result<Key>> = OnceLock::new();
        KEY.get_or_init(Key::generate).clone().map(Self::new)
    }
}

impl FromStr for Keys {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut keys = text.split(',');
        let current = Self::new(keys.next().unwrap_or_default().parse()?);
        keys.try_fold(current, |all, key| Ok(all.with_other(key.parse()?)))
    }
}

impl Keyring for Keys {
    fn current(&self) -> Result<Key> {
        Ok(self.current.clone())
    }

    fn find(&self, id: &str) -> Result<Option<Key>> {
        Ok(std::iter::once(&self.current).chain(&self.others).find(|key| key.id() == id).cloned())
    }
}

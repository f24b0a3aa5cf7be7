//! Records that only a holder of the key can read, move or alter.

use std::time::SystemTime;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{Aead as _, KeyInit as _, Payload};
use secrecy::zeroize::Zeroizing;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::typed::encode;
use super::{Key, Record, Shelf, Version, decode};
use crate::auth::Secret;
use crate::{Digest, Error, ErrorKind, Result, digest};

/// XChaCha20-Poly1305, whose nonces are long enough to draw at random.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sealed {
    version: u32,
    key: String,
    #[serde(with = "hex")]
    nonce: [u8; 24],
    /// Whose it is and where it may go. Readable, but part of the associated data.
    context: Value,
    ciphertext: String,
}

impl Shelf<'_> {
    /// [`put`](Self::put), sealed to this tenant, this key and `context`.
    pub(crate) async fn put_sealed(
        self,
        key: &str,
        context: Value,
        data: &(impl Serialize + Sync),
        expected: Option<Version>,
        expires_at: Option<SystemTime>,
    ) -> Result<Option<Version>> {
        let plain = Zeroizing::new(Secret::exposing(|| encode(data))?);
        self.put(key, &self.seal(key, context, &plain)?, expected, expires_at).await
    }

    /// [`get`](Self::get) for a sealed record.
    pub(crate) async fn get_sealed<T: DeserializeOwned>(
        self,
        key: &str,
    ) -> Result<Option<(T, Version)>> {
        let record = self.record(key).await?;
        record.map(|record| Ok((self.open(key, &record)?.0, record.version))).transpose()
    }

    /// The value and the context of the sealed record that was read from `key`.
    pub(crate) fn open<T: DeserializeOwned>(
        self,
        key: &str,
        record: &Record,
    ) -> Result<(T, Value)> {
        let sealed: Sealed = decode(&record.value)?;
        // The parser's own message could quote a secret.
        let value = decode(&self.unseal(key, &sealed)?)
            .map_err(|_| refusal("holds something that this build cannot read"))?;
        Ok((value, sealed.context))
    }

    /// Seals anew whatever is under another key than the current one, and says how many records that was.
    ///
    /// A record that does not open keeps no other from its turn, and is reported at the end.
    pub(crate) async fn reseal(self) -> Result<usize> {
        let (mut count, mut stuck) = (0, Vec::new());
        let mut pages = self.pages("");
        while let Some(page) = pages.next().await? {
            for (key, record) in page {
                match self.resealed(&key, record) {
                    Ok(None) => {}
                    Ok(Some(record)) => count += usize::from(self.keep(&key, record).await?),
                    Err(error) => stuck.push(format!("{key}: {error}")),
                }
            }
        }
        let Some(first) = stuck.first() else { return Ok(count) };
        let message = format!("{count} resealed, {} left as they were; {first}", stuck.len());
        Err(Error::new(ErrorKind::Store, message))
    }

    /// The record under the current key, if it is under another.
    fn resealed(self, key: &str, record: Record) -> Result<Option<Record>> {
        let Ok(old) = decode::<Sealed>(&record.value) else { return Ok(None) };
        if old.key == self.storage.keyring.current()?.id() {
            return Ok(None);
        }
        let plain = self.unseal(key, &old)?;
        // The version stays, since the content does: a writer that holds it is not overtaken.
        Ok(Some(Record { value: encode(&self.seal(key, old.context, &plain)?)?.into(), ..record }))
    }

    /// Stores a resealed record, and says whether that was still needed.
    async fn keep(self, key: &str, record: Record) -> Result<bool> {
        if self.replace(key, record).await? {
            return Ok(true);
        }
        // The writer that came first may not have the new key as its current one yet.
        Self::until_written(|| async move {
            let newer = self.record(key).await?.map(|record| self.resealed(key, record));
            let Some(record) = newer.transpose()?.flatten() else { return Ok(Some(false)) };
            Ok(self.replace(key, record).await?.then_some(true))
        })
        .await
    }

    fn seal(self, key: &str, context: Value, plain: &[u8]) -> Result<Sealed> {
        let (with, nonce) = (self.storage.keyring.current()?, digest::random()?);
        let aad = self.associated_data(key, &context);
        let ciphertext =
            cipher(&with).encrypt(&nonce.into(), Payload { msg: plain, aad: aad.as_bytes() });
        let ciphertext = ciphertext
            .map_err(|_| Error::new(ErrorKind::Store, "a record is too large to seal"))?;
        Ok(Sealed {
            version: VERSION,
            key: with.id().to_owned(),
            nonce,
            context,
            ciphertext: BASE64.encode(ciphertext),
        })
    }

    fn unseal(self, key: &str, sealed: &Sealed) -> Result<Zeroizing<Vec<u8>>> {
        if sealed.version != VERSION {
            return Err(refusal("has a newer format; upgrade to a build that reads it"));
        }
        let with = self.storage.keyring.find(&sealed.key)?;
        let with = with.ok_or_else(|| {
            refusal(&format!("needs the key {:.16}, which the keyring lacks", sealed.key))
        })?;
        let aad = self.associated_data(key, &sealed.context);
        let plain = BASE64.decode(&sealed.ciphertext).ok().and_then(|msg| {
            cipher(&with)
                .decrypt(&sealed.nonce.into(), Payload { msg: &msg, aad: aad.as_bytes() })
                .ok()
        });
        plain.map(Zeroizing::new).ok_or_else(|| refusal("was altered or moved"))
    }

    fn associated_data(self, key: &str, context: &Value) -> String {
        Digest::of(&json!([VERSION, self.tenant, key, context])).to_string()
    }
}

fn refusal(reason: &str) -> Error {
    Error::new(ErrorKind::Store, format!("a sealed record {reason}"))
}

fn cipher(key: &Key) -> XChaCha20Poly1305 {
    XChaCha20Poly1305::new(key.bytes().into())
}

//! One refresh of an account's tokens, among all replicas.
//!
//! Many servers end a grant when a refresh token is used twice. So only the holder of a lease uses
//! one, and what it gets is stored before anybody uses that.

use std::time::{Duration, Instant, SystemTime};

use super::{Held, Opened, Vault};
use crate::auth::oauth::{Challenge, Engine, REQUEST_TIMEOUT, Tokens};
use crate::store::{Lease, Pause, Version, key};
use crate::{Error, ErrorKind, Result};

/// The request, and as long again for the store. A replica that dies holds the others up this long.
const LEASE: Duration = REQUEST_TIMEOUT.saturating_mul(2);

/// Sees to it that the record is no longer at version `stale`.
pub(super) async fn refresh(vault: &Vault, engine: &Engine, stale: Version) -> Result<()> {
    let (shelf, lease) = (vault.shelf(), key(&["lease", &vault.id]));
    let (began, mut pause) = (Instant::now(), Pause::new());
    while began.elapsed() < LEASE + REQUEST_TIMEOUT {
        if shelf.record(&vault.key).await?.is_none_or(|record| record.version != stale) {
            return Ok(());
        }
        let ends = SystemTime::now() + LEASE;
        if let Some(lease) = Lease::take(shelf, &lease, &(), LEASE).await? {
            let result = under_lease(vault, engine, stale, ends).await;
            lease.release().await;
            return result;
        }
        pause.wait().await;
    }
    Err(Error::new(ErrorKind::Unavailable, "another replica is still refreshing the account"))
}

async fn under_lease(
    vault: &Vault,
    engine: &Engine,
    stale: Version,
    ends: SystemTime,
) -> Result<()> {
    let unchanged = async || Ok::<_, Error>(vault.read().await?.filter(|it| it.version == stale));
    let Some(opened @ Opened { held: Held::Tokens(tokens), .. }) = &unchanged().await? else {
        return Ok(());
    };
    if SystemTime::now() + REQUEST_TIMEOUT > ends {
        return Err(Error::new(ErrorKind::Unavailable, "the store is too slow for a safe refresh"));
    }
    match engine.refresh(tokens).await? {
        Some(next) => persist(vault, engine, opened, next).await,
        None if unchanged().await?.is_none() => Ok(()),
        None => {
            vault.flag(true).await?;
            Err(Challenge::default().into_error("the sign-in has expired or was revoked"))
        }
    }
}

/// `next` may be the only tokens that still work, so a store that fails is tried again.
async fn persist(vault: &Vault, engine: &Engine, before: &Opened, next: Tokens) -> Result<()> {
    let held = Held::Tokens(Box::new(next.clone()));
    let (began, mut pause) = (Instant::now(), Pause::new());
    let is_stored = loop {
        match vault.write(&held, before.origins.clone(), Some(before.version)).await {
            Err(_) if began.elapsed() < LEASE => pause.wait().await,
            result => break result?,
        }
    };
    if is_stored {
        // If this outlasted its lease, another replica has tried the spent token and given up.
        if let Err(error) = vault.flag(false).await {
            tracing::debug!(%error, "an account's status is left as it was");
        }
    } else if vault.read().await?.is_none() {
        // The account was ended meanwhile, by someone who never saw these.
        engine.revoke(&next).await;
    }
    Ok(())
}

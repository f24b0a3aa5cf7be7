//! The client credentials grant.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use tokio::sync::Mutex;

use super::wire::Refusal;
use super::{Engine, Tokens};
use crate::auth::{AuthStrategy, Credential};
use crate::{Caller, Connector, Context, Error, Result};

/// One session's token. Any replica can get another at any time, so none is stored.
pub(crate) struct Machine {
    engine: Engine,
    connector: Arc<dyn Connector>,
    /// With no credential, since asking for one would come back here.
    cx: Context,
    /// Locked during a request, which concurrent calls then share.
    tokens: Mutex<Option<Tokens>>,
}

impl Machine {
    pub(crate) fn new(engine: Engine, connector: Arc<dyn Connector>, cx: Context) -> Self {
        Self { engine, connector, cx, tokens: Mutex::default() }
    }

    async fn fetch(&self) -> Result<Tokens> {
        let engine = &self.engine;
        let (mut declared, mut challenge) = (None, None);
        if engine.settings.token_url.is_none() {
            declared = self.connector.oauth(&self.cx).await.ok().flatten();
            if let (None, Some(url)) = (&declared, &engine.url) {
                challenge = engine.wire.challenge(url).await;
            }
        }
        let server = engine.discover(&challenge.unwrap_or_default(), declared).await?;
        let (endpoint, scope) =
            (engine.endpoint_at(&server, "").await?, engine.joined(&server.scopes));
        let mut grant = vec![("grant_type", "client_credentials")];
        grant.extend((!scope.is_empty()).then_some(("scope", scope.as_str())));
        engine.request(&endpoint, &grant, &server.scopes, None).await?.map_err(Refusal::into_error)
    }
}

#[async_trait]
impl AuthStrategy for Machine {
    async fn credential(&self, _: &Caller, _: &str) -> Result<Credential> {
        let mut tokens = self.tokens.lock().await;
        if let Some(current) = tokens.as_ref().filter(|tokens| !tokens.is_due()) {
            return current.credential();
        }
        match (Box::pin(self.fetch()).await, tokens.take()) {
            (Ok(next), _) => tokens.insert(next).credential(),
            (Err(_), Some(last)) if !last.has_ended() => tokens.insert(last).credential(),
            (Err(error), _) => Err(Error::before_running(error)),
        }
    }

    async fn refresh(&self, _: &Caller, _: &str, rejected: &Credential) -> Result<bool> {
        let is_rejected = |tokens: &mut Tokens| tokens.credential().is_ok_and(|it| it == *rejected);
        self.tokens.lock().await.take_if(is_rejected);
        Ok(true)
    }
}

impl fmt::Debug for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Machine").finish_non_exhaustive()
    }
}

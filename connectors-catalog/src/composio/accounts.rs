//! Connected accounts: making, following and ending them.

use std::time::Duration;

use connectors_core::auth::{
    AccountState, Auth, Broker, BrokerContext, Invitation, Revocation, Secret,
};
use connectors_core::{Error, ErrorKind, Result, async_trait};
use http::Method;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::Toolkit;
use super::api::unexpected;
use super::auth_config::{AuthConfig, Slug};

/// Composio expires an account that is not connected by then.
const LINK_LIFETIME: Duration = Duration::from_secs(600);
const ACCOUNTS: &str = "connected_accounts";

/// What the hub seals for an account. Nothing else decides whose account a call runs on.
#[derive(Serialize, Deserialize)]
pub(super) struct Handle {
    pub(super) account: String,
    pub(super) user: String,
    is_key: bool,
}

impl Handle {
    fn write(cx: &BrokerContext, config: &AuthConfig, account: String) -> Secret {
        let handle = Self { account, user: cx.holder.clone(), is_key: config.takes_key() };
        json!(handle).to_string().into()
    }

    pub(super) fn read(handle: &Secret) -> Result<Self> {
        serde_json::from_str(handle.expose())
            .map_err(|_| Error::new(ErrorKind::Unauthorized, "this is not a Composio account"))
    }
}

#[derive(Deserialize)]
struct Link {
    redirect_url: String,
    connected_account_id: String,
}

#[derive(Deserialize)]
struct Created {
    id: String,
}

#[derive(Deserialize)]
struct Account {
    status: String,
    #[serde(default)]
    is_disabled: bool,
    toolkit: Slug,
}

#[derive(Deserialize)]
struct Revoked {
    connected_account: Standing,
}

#[derive(Deserialize)]
struct Standing {
    status: String,
}

/// What is gone already needs no more work.
fn unless_gone<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

impl Toolkit {
    async fn delete(&self, cx: &BrokerContext, account: &str, revokes: bool) -> Result<()> {
        let call = self.project.call(Method::DELETE, &[ACCOUNTS, account])?;
        let call = call.query("revoke_on_delete", revokes.then_some("true"));
        unless_gone(call.send::<IgnoredAny>(&cx.http).await).map(drop)
    }
}

#[async_trait]
impl Broker for Toolkit {
    async fn invite(&self, cx: &BrokerContext, callback: &Url) -> Result<Invitation> {
        let config = self.config_for_link(&cx.http).await?;
        let body = json!({
            "auth_config_id": config.id, "user_id": cx.holder, "callback_url": callback.as_str(),
        });
        let call = self.project.call(Method::POST, &[ACCOUNTS, "link"])?.json(body);
        let link: Link = call.send(&cx.http).await?;
        let url = Url::parse(&link.redirect_url).ok().filter(|url| url.scheme() == "https");
        let url = url.ok_or_else(|| unexpected("the sign-in link is not an https URL"))?;
        let handle = Handle::write(cx, &config, link.connected_account_id);
        Ok(Invitation::new(url, handle, LINK_LIFETIME))
    }

    async fn deposit(&self, cx: &BrokerContext, key: &Auth) -> Result<Secret> {
        let Auth::ApiKey(key) = key else { return Err(Error::config("auth: give an api_key")) };
        let (config, state) = self.config_for_key(&cx.http, key).await?;
        let body = json!({
            "auth_config": {"id": config.id},
            "connection": {"user_id": cx.holder, "state": state},
            "validate_credentials": true,
        });
        let call = self.project.call(Method::POST, &[ACCOUNTS])?.json(body);
        let created: Created = call.hiding(key.expose().trim()).send(&cx.http).await?;
        Ok(Handle::write(cx, &config, created.id))
    }

    async fn state(&self, cx: &BrokerContext, handle: &Secret) -> Result<AccountState> {
        let call = self.project.call(Method::GET, &[ACCOUNTS, &Handle::read(handle)?.account])?;
        let account = unless_gone(call.send::<Account>(&cx.http).await)?
            .filter(|it| !it.is_disabled && it.toolkit.slug.eq_ignore_ascii_case(&self.toolkit));
        Ok(match account.as_ref().map(|it| it.status.as_str()) {
            Some("ACTIVE") => AccountState::Active,
            Some("INITIALIZING" | "INITIATED") => AccountState::Unfinished,
            _ => AccountState::Lapsed,
        })
    }

    async fn revoke(&self, cx: &BrokerContext, handle: &Secret) -> Result<Revocation> {
        let Handle { account, is_key, .. } = Handle::read(handle)?;
        if is_key {
            // Its owner may use the same key elsewhere.
            self.delete(cx, &account, false).await?;
            let reason = "the key stays valid until its owner revokes it at the provider";
            return Ok(Revocation::MayRemain(reason.into()));
        }
        let call = self.project.call(Method::POST, &[ACCOUNTS, &account, "revoke"])?;
        let revoked = call.send::<Revoked>(&cx.http).await.map(|it| it.connected_account.status);
        let is_revoked = revoked.as_deref().is_ok_and(|status| status == "REVOKED");
        // Composio then tries once more in the background, and does not say how that ends.
        self.delete(cx, &account, !is_revoked).await?;
        let cause = revoked.err().map(|error| format!(" ({error})")).unwrap_or_default();
        Ok(match is_revoked {
            true => Revocation::Revoked,
            false => Revocation::MayRemain(format!(
                "the provider may keep the grant, since Composio did not confirm its revocation{cause}. \
                 Remove the app in the provider's own settings"
            )),
        })
    }

    async fn discard(&self, cx: &BrokerContext, handle: &Secret) -> Result<()> {
        self.delete(cx, &Handle::read(handle)?.account, false).await
    }
}

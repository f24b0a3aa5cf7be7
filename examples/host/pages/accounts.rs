//! Connecting an account, by a sign-in or with a key.

use axum::extract::Path;
use axum::http::Uri;
use axum::response::Redirect;
use connectors::catalog::{Badge, Entry, KeyPlace};
use connectors::prelude::*;
use connectors::{Listed, SignInOptions, Status};
use maud::{Markup, html};

use super::connection::{checked, path};
use super::waiting;
use crate::app::{App, State};
use crate::form::{Fields, Form};
use crate::layout::{Next, badge};

pub(super) fn section(app: &App, listed: &Listed) -> Markup {
    // Of the kinds that this host saves, only presets take an account.
    let entry = listed.source_name.as_ref().and_then(|preset| app.catalog.get(preset).ok());
    html! {
        @if let Some(entry) = entry {
            section #accounts {
                div.row {
                    h2 { "Account" }
                    @for account in &listed.accounts {
                        span.end { (account.label) }
                        (badge(if account.needs_attention { Status::NeedsAttention } else { Status::Ready }))
                    }
                }
                @if listed.status != Status::Ready || listed.accounts.is_empty() {
                    (forms(app, entry, &format!("{}/account", path(&listed.slug))))
                }
            }
        }
    }
}

fn forms(app: &App, entry: &Entry, action: &str) -> Markup {
    html! {
        @if entry.auth.badges().iter().any(|it| matches!(it, Badge::OAuth | Badge::Unknown)) {
            form method="post" action=(action) { (app.token) p { button.primary { "Sign in" } } }
        }
        @if let Some(key) = &entry.auth.key {
            form method="post" action=(action) {
                (app.token)
                @if let Some(hint) = &key.hint { p.quiet { (hint) } }
                (key_fields(matches!(key.place, KeyPlace::Basic { .. })))
                button { "Connect with a key" }
            }
        }
    }
}

pub(super) fn key_fields(has_user: bool) -> Markup {
    html! {
        @if has_user { label { "User name" input name="user" required; } }
        label { "Key" input type="password" name="key" autocomplete="off" required; }
    }
}

/// What [`key_fields`] sent. The preset knows in which header or parameter its key goes.
pub(super) fn given_key(form: &Fields) -> Option<NewAccount> {
    let key = form.filled("key")?;
    let auth = form.filled("user").map_or_else(|| Auth::api_key(key), |it| Auth::basic(it, key));
    Some(NewAccount::new(auth))
}

pub(super) async fn connect(app: State, Path(slug): Path<String>, form: Form) -> Next {
    let connections = app.hub.connections();
    if let Some(account) = given_key(&form) {
        connections.connect(&app.person, &slug, account).await?;
        return checked(&app, &slug).await;
    }
    let begun = connections.begin_sign_in(&app.person, &slug, SignInOptions::default()).await?;
    Ok(Redirect::to(begun.url.as_str()))
}

/// Where every sign-in comes back to. Its `state` does the work of a form's token.
pub(super) async fn callback(app: State, url: Uri) -> Next {
    let signed_in = app.hub.connections().finish_sign_in(&app.person, &url.to_string()).await?;
    match &signed_in.pending {
        Some(call) => waiting::resume(&app, app.person.clone(), call).await,
        None => checked(&app, &signed_in.connection).await,
    }
}

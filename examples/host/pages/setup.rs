//! The page that a set-up link leads to, so that no credential passes through the chat.

use axum::extract::Path;
use axum::response::Redirect;
use connectors::prelude::*;
use connectors::{LinkAction, Sharing, SignInOptions};
use maud::html;

use super::accounts::{given_key, key_fields};
use super::connection::checked;
use crate::app::State;
use crate::form::Form;
use crate::layout::{Next, Page, name_of, page};

pub(super) async fn show(app: State, Path(token): Path<String>) -> Page {
    let link = app.hub.connections().link(&app.person, &token).await?;
    let wish = match link.action {
        LinkAction::AddConnection => "add",
        _ => "connect an account to",
    };
    let content = html! {
        p { "The agent " code { (link.requester.agent) } " asks you to " (wish) " " (link.label) "." }
        section { form method="post" {
            (app.token)
            label {
                "Who uses the account"
                select name="sharing" {
                    @for &sharing in &link.choices {
                        option value=(name_of(sharing)) {
                            @if sharing == Sharing::Personal { "Only me" } @else { "Everyone" }
                        }
                    }
                }
            }
            @if matches!(link.auth, Auth::Auto | Auth::OAuth(_)) {
                button.primary { "Sign in" }
            } @else {
                (key_fields(matches!(link.auth, Auth::Basic { .. })))
                button.primary { "Connect with a key" }
            }
        } }
    };
    Ok(page("/", &format!("Set up {}", link.label), content))
}

pub(super) async fn finish(app: State, Path(token): Path<String>, form: Form) -> Next {
    let (connections, sharing) = (app.hub.connections(), form.choice("sharing")?);
    if let Some(account) = given_key(&form) {
        let receipt = connections.finish_link(&app.person, &token, sharing, account).await?;
        return checked(&app, &receipt.connection).await;
    }
    let options = SignInOptions::default();
    let begun = connections.finish_link_by_sign_in(&app.person, &token, sharing, options).await?;
    Ok(Redirect::to(begun.url.as_str()))
}

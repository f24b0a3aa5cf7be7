//! `connectors login`

use std::net::Ipv4Addr;
use std::time::{Duration, SystemTime};

use axum::Router;
use axum::http::{StatusCode, Uri};
use axum::routing::get;
use connectors::{Authorization, Caller, Hub, Outcome, SignInOptions};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use url::Url;

use crate::args::{LoginArgs, Options};
use crate::status::{Failure, Status};
use crate::terminal::{self, one_line};

/// Fixed, because a client that was registered by hand has its callback URL on file.
pub(crate) const DEFAULT_PORT: u16 = 18976;
const PATH: &str = "/callback";
/// How long the browser gets to take its last page.
const FAREWELL: Duration = Duration::from_secs(2);

pub(crate) fn callback_url(port: u16) -> String {
    format!("http://{}:{port}{PATH}", Ipv4Addr::LOCALHOST)
}

pub(crate) async fn run(hub: &Hub, options: &Options, args: &LoginArgs) -> Result<Status, Failure> {
    let (caller, LoginArgs { slug, port, label, scope }) = (options.caller(), args);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).await.map_err(|error| {
        Failure::failed(format!("cannot listen on port {port}: {error}; pick one with --port"))
    })?;
    let mut sign_in = SignInOptions::default()
        .with_callback_url(callback_url(listener.local_addr()?.port()))
        .with_scopes([scope.clone(), awaited_scopes(hub, &caller, slug).await?].concat());
    sign_in.label.clone_from(label);
    let begun = hub.connections().begin_sign_in(&caller, slug, sign_in).await?;
    terminal::note(format_args!("To sign in, open this in a browser:\n{}", begun.url));

    let (arrived, mut arrivals) = mpsc::channel(1);
    let (stop, stopped) = oneshot::channel::<()>();
    let server = axum::serve(listener, callback(begun.clone(), arrived));
    let server =
        tokio::spawn(server.with_graceful_shutdown(async { _ = stopped.await }).into_future());
    let patience = begun.expires_at.duration_since(SystemTime::now()).unwrap_or_default();
    let Ok(Some(url)) = timeout(patience, arrivals.recv()).await else {
        return Err(Failure::failed("nobody signed in before the link expired"));
    };
    drop(stop);
    let finished = hub.connections().finish_sign_in(&caller, &url).await;
    _ = timeout(FAREWELL, server).await;

    let account = finished?.account;
    if account.is_unfinished {
        terminal::note(format_args!(
            "note: the account still needs a choice in the browser; then run `connectors check {slug}`"
        ));
    }
    let text = format!("{slug}: signed in, as the account `{}`", one_line(&account.label));
    options.print(&json!({"connection": slug, "account": account}), &text).await?;
    Ok(Status::Done)
}

/// Passes on the callback that answers `begun`. Any web page can reach this port, so no other ends the wait.
fn callback(begun: Authorization, arrived: mpsc::Sender<String>) -> Router {
    let answer = async move |uri: Uri| {
        if !begun.is_answered_by(&uri.to_string()) {
            return (StatusCode::BAD_REQUEST, "This is not the sign-in that is being waited for.");
        }
        _ = arrived.try_send(uri.to_string());
        (StatusCode::OK, "You can close this tab, and go back to the terminal.")
    };
    Router::new().route(PATH, get(answer))
}

/// What the calls that wait for this sign-in were refused for lacking.
async fn awaited_scopes(hub: &Hub, caller: &Caller, slug: &str) -> Result<Vec<String>, Failure> {
    let lists = hub.waiting(caller).await?.into_iter().filter_map(|outcome| match outcome {
        Outcome::NeedsSignIn(it) if it.connection == slug => {
            parameter(&it.url.parse().ok()?, "scope")
        }
        _ => None,
    });
    Ok(Vec::from_iter(lists).join(" ").split_whitespace().map(String::from).collect())
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

//! A small web app on the public API: `cargo run --example host`, then open the URL that it prints.
//!
//! `app` builds the hub, and `pages` has a file for each page. Each argument is the `HOST:PORT` of
//! a local server that connections may reach. Nothing is saved.

mod app;
mod form;
mod guard;
mod layout;
mod pages;
mod samples;

use std::env;
use std::error::Error;
use std::sync::Arc;

use axum::middleware::from_fn_with_state;
use tokio::net::TcpListener;

use self::app::App;
use self::samples::Samples;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    // There is no login, so only this machine may reach it.
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let allowed = Vec::from_iter(env::args().skip(1));
    let samples = Samples::start().await?;
    let app = Arc::new(App::new(listener.local_addr()?, &samples, &allowed)?);

    let guard = from_fn_with_state(Arc::clone(&app), guard::guard);
    let routes = pages::routes().layer(guard).with_state(Arc::clone(&app));
    println!("Open http://{}. The sample sign-in is at http://{}.", app.address, samples.tasks);
    tokio::select! {
        served = axum::serve(listener, routes).into_future() => served?,
        interrupted = tokio::signal::ctrl_c() => interrupted?,
    }
    app.hub.shutdown().await;
    Ok(())
}

//! `serve`: the gateway, on stdio or HTTP.

use std::future::ready;
use std::{env, io};

use axum::Router;
use axum::serve::ListenerExt as _;
use connectors::mcp::{Gateway, HttpService, Inbound};
use connectors::{Caller, Error, ErrorKind, Hub};
use tokio::net::TcpListener;

use crate::args::Options;
use crate::status::{Failure, Status};
use crate::terminal;

const TOKEN: &str = "CONNECTORS_TOKEN";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Serve at http://ADDR/mcp, to clients that send the bearer token in CONNECTORS_TOKEN
    #[arg(long, value_name = "ADDR")]
    http: Option<String>,
    /// A name that clients reach this server by, besides loopback and ADDR
    #[arg(long, value_name = "HOST", requires = "http")]
    allow_host: Vec<String>,
    /// A site whose pages may send requests, such as https://app.example.com
    #[arg(long, value_name = "ORIGIN", requires = "http")]
    allow_origin: Vec<String>,
    /// Never ask for an approval in the client; leave it to `connectors approve`
    #[arg(long)]
    no_client_approvals: bool,
}

pub(crate) async fn run(hub: &Hub, options: &Options, args: &Args) -> Result<Status, Failure> {
    // In a job that we name, the children are ended by `main`, which no signal cuts short.
    let caller = options.caller().with_job("serve");
    let gateway = Gateway::new(hub.clone()).approve_in_client(!args.no_client_approvals);
    match &args.http {
        Some(address) => listen(with_token(&gateway, caller)?, address, args).await?,
        None => gateway.serve_stdio(caller).await?,
    }
    Ok(Status::Done)
}

fn with_token(gateway: &Gateway, caller: Caller) -> Result<HttpService, Failure> {
    let token = env::var(TOKEN).unwrap_or_default().trim().to_owned();
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Failure::usage(format!(
            "--http needs a bearer token in {TOKEN}, in ASCII without spaces; \
             `openssl rand -hex 32` makes one"
        )));
    }
    Ok(gateway.http(move |request: Inbound| {
        let wrong = || Error::new(ErrorKind::Unauthorized, "the bearer token is missing or wrong");
        ready(request.has_bearer(&token).then(|| caller.clone()).ok_or_else(wrong))
    }))
}

async fn listen(service: HttpService, address: &str, args: &Args) -> Result<(), Failure> {
    let listener = TcpListener::bind(address).await.map_err(|cause| match cause.kind() {
        io::ErrorKind::InvalidInput => {
            Failure::usage(format!("--http takes an address such as 127.0.0.1:8080: {cause}"))
        }
        _ => Failure::failed(format!("cannot listen on {address}: {cause}")),
    })?;
    let bound = listener.local_addr()?;
    let service = service.allow_host(address).allow_host(bound.to_string());
    let service = args.allow_host.iter().fold(service, HttpService::allow_host);
    let service = args.allow_origin.iter().fold(service, HttpService::allow_origin);

    terminal::note(format_args!("serving at http://{bound}/mcp"));
    if !bound.ip().is_loopback() {
        terminal::note("warning: this is plain HTTP, so put a proxy with TLS in front of it");
    }
    // Or a small event may wait for the one before it to be acknowledged.
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    Ok(axum::serve(listener, Router::new().route_service("/mcp", service)).await?)
}

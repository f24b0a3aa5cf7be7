//! Every listener here is on loopback and belongs to its test. A is one that the test allows, and B
//! one that it does not. Other addresses go only to the pure classifier.

mod addresses;
mod credentials;
mod faults;
mod guard;
mod proxies;
mod redirects;
mod server;
mod sockets;
mod tls;

use std::collections::VecDeque;
use std::io;
use std::net::IpAddr;
use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use parking_lot::Mutex;

use self::server::Server;
use super::{Http, Net, Network, Owner, Resolver, Response};
use crate::auth::{Account, Auth, AuthStrategy, Fixed};
use crate::{Caller, Error, ErrorKind, Limits, Result};

const CANARY: &str = "canary/0123456789+x";

/// Gives its answers in turn for any name, and then repeats the last.
#[derive(Debug)]
struct Answers(Mutex<VecDeque<Vec<IpAddr>>>);

impl Answers {
    fn of(answers: &[&[&str]]) -> Arc<Self> {
        let parse =
            |answer: &&[&str]| answer.iter().map(|address| address.parse().unwrap()).collect();
        let answers: VecDeque<Vec<IpAddr>> = answers.iter().map(parse).collect();
        assert!(answers.iter().flatten().all(IpAddr::is_loopback));
        Arc::new(Self(Mutex::new(answers)))
    }
}

#[async_trait]
impl Resolver for Answers {
    async fn resolve(&self, _: &str) -> io::Result<Vec<IpAddr>> {
        let mut answers = self.0.lock();
        Ok(if answers.len() > 1 { answers.pop_front().unwrap() } else { answers[0].clone() })
    }
}

fn allowing(server: &Server) -> Network {
    Network::default().allow(server.address)
}

/// A network in which every name leads to 127.0.0.1.
fn net(network: &Network) -> Net {
    Net::new(network, Some(Answers::of(&[&["127.0.0.1"]])), None).unwrap()
}

fn account(strategy: Arc<dyn AuthStrategy>, origins: &[&str]) -> Arc<Account> {
    let origins = origins.iter().map(|origin| origin.parse().unwrap()).collect();
    Arc::new(Account::new("id".into(), Caller::local(), strategy, origins, Vec::new()))
}

fn fixed(auth: &Auth, origins: &[&str]) -> Arc<Account> {
    account(Arc::new(Fixed(auth.credential().unwrap())), origins)
}

fn operator(network: &Network, account: Arc<Account>) -> Http {
    net(network).http(Owner::Operator, account, &Limits::default())
}

fn anonymous(net: &Net, owner: Owner) -> Http {
    net.http(owner, fixed(&Auth::None, &[]), &Limits::default())
}

/// The operator's client, with no credential.
fn client(network: &Network) -> Http {
    anonymous(&net(network), Owner::Operator)
}

async fn get(http: &Http, url: &str) -> Result<Response> {
    http.send(http::Request::get(url).body(Bytes::new()).unwrap()).await
}

fn order(url: &str) -> http::Request<Bytes> {
    http::Request::post(url).header("content-type", "text/plain").body("one order".into()).unwrap()
}

async fn text(response: Result<Response>) -> String {
    String::from_utf8(response.unwrap().bytes().await.unwrap().into()).unwrap()
}

#[track_caller]
fn failure<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, words: &str) -> Error {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.message().contains(words), "{error:?}");
    error
}

#[track_caller]
fn refusal<T: std::fmt::Debug>(result: Result<T>, words: &str) -> Error {
    failure(result, ErrorKind::Blocked, words)
}

/// Runs one test of this binary again with more variables set, which a running process cannot safely do.
async fn rerun(test: &str, variables: Vec<(&'static str, String)>) {
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    command
        .args(["--exact", &format!("net::tests::{test}")])
        .envs(variables)
        .env_remove("NO_PROXY")
        .env_remove("no_proxy");
    let output = tokio::task::spawn_blocking(move || command.output()).await.unwrap().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains("1 passed"), "{report}");
}

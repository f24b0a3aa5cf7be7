//! The mails that Gmail's adapter writes, read by Python's `email` package.

use std::io::Write as _;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Sender, channel};

use bytes::Bytes;
use connectors::catalog::Preset;
use connectors::net::{Body, HttpTransport, Route};
use connectors::prelude::{Approval, Auth, Rules};
use connectors::{Caller, Hub, Outcome, Result, Risk, Source as _, ToolCall, async_trait};
use futures_util::{StreamExt as _, stream};
use serde_json::{Value, json};

use crate::support::peer;

/// Takes the place of the network, and hands on each message.
#[derive(Debug)]
struct Outbox(Sender<Value>);

#[async_trait]
impl HttpTransport for Outbox {
    async fn send(&self, request: http::Request<Bytes>, _: &Route) -> Result<http::Response<Body>> {
        self.0
            .send(serde_json::from_slice::<Value>(request.body()).unwrap()["raw"].take())
            .unwrap();
        Ok(http::Response::new(stream::empty().boxed()))
    }
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_reader_gets_back_exactly_the_fields_that_were_given() {
    let (outbox, sent) = channel();
    let gmail = Preset::new("gmail-api").with_auth(Auth::bearer("a-test-token"));
    let gmail = gmail.with_policy(Rules::default().approval(Risk::Write, Approval::Allow));
    let hub = Hub::builder().transport(Outbox(outbox)).add("mail", gmail).build().unwrap();

    let long = "x".repeat(1100);
    let words = [
        "Lunch",
        " ",
        "  ",
        "é",
        "日本語",
        "🦀",
        "=?utf-8?B?QQ==?=",
        "=",
        "?",
        "_",
        "\"",
        ".",
        "Bcc: e@x.org",
        &long,
    ];
    let lines = [&words[..], &["\n", "\n\n", "\t", "\n.\n", "\nFrom ", "=\n"]].concat();
    let mut random = fastrand::Rng::with_seed(8);
    let mut expected = Vec::new();
    for _ in 0..300 {
        let mut text = |pieces: &[&str]| {
            String::from_iter((0..random.usize(..12)).map(|_| *random.choice(pieces).unwrap()))
        };
        // A reader drops the spaces before a subject.
        let (subject, text) = (text(&words).trim_start().to_owned(), text(&lines));
        let to =
            Vec::from_iter((0..random.usize(1..40)).map(|n| format!("o'neil+{n}@example.com")));
        let mut mail = json!({"to": to, "subject": subject, "text": text});
        let call = ToolCall::new("mail__send_message", json!({"body": mail}));
        assert!(matches!(hub.call(Caller::local(), call).await.unwrap(), Outcome::Done(_)));
        mail["fits"] = true.into();
        mail["headers"] =
            json!(["Content-Type", "MIME-Version", "Subject", "To", "Content-Transfer-Encoding"]);
        expected.push(mail);
    }

    let mut python = Command::new("python3");
    python.arg(peer("read_mail.py")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut reader = python.spawn().unwrap();
    let messages = Value::from_iter(sent.try_iter()).to_string();
    reader.stdin.take().unwrap().write_all(messages.as_bytes()).unwrap();
    let read: Vec<Value> =
        serde_json::from_slice(&reader.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(read.len(), expected.len());
    read.iter().zip(&expected).for_each(|(read, expected)| assert_eq!(read, expected));
}

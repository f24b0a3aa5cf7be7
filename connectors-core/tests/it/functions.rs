use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use connectors_core::policy::{Pin, Rules};
use connectors_core::testing::ConnectorContract;
use connectors_core::*;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::fake::{kind, open, waiting};

#[derive(Deserialize, JsonSchema)]
struct Ping {
    /// The machine to reach.
    host: Ipv4Addr,
    #[serde(alias = "n")]
    count: Option<u8>,
}

#[derive(Serialize, JsonSchema)]
struct Pong {
    host: Ipv4Addr,
    count: u8,
    user: String,
}

async fn ping(cx: Context, Ping { host, count }: Ping) -> Result<Pong, &'static str> {
    if count == Some(0) {
        return Err("ping at least once");
    }
    Ok(Pong { host, count: count.unwrap_or(1), user: cx.caller().user.clone() })
}

fn pinging() -> Functions {
    Functions::new().add("ping", "Pings.", Risk::Read, ping).add(
        "wake",
        "Wakes.",
        Risk::Write,
        ping,
    )
}

async fn tools(connection: impl Into<Connection>) -> Toolset {
    open(Hub::builder().add("s", connection)).await.1
}

async fn run(tools: &Toolset, name: &str, arguments: Value) -> Result<Outcome> {
    tools.call(ToolCall::new(format!("s__{name}"), arguments)).await
}

async fn returned<R: IntoOutput + Clone + Send + Sync + 'static>(result: R) -> Output {
    let function = move |_, ()| std::future::ready(Ok::<_, Infallible>(result.clone()));
    let tools = tools(Functions::new().add("get", "Gets.", Risk::Read, function)).await;
    assert_eq!(tools.tools().next().unwrap().output_schema, None);
    run(&tools, "get", Value::Null).await.into()
}

#[tokio::test]
async fn functions_keep_the_contract() {
    ConnectorContract::new(pinging(), "ping", json!({"host": "192.0.2.1"}))
        .invalid(json!({"host": 7}))
        .check()
        .await;
}

#[tokio::test]
async fn the_types_are_the_definition_and_the_result() {
    let hub = Hub::builder().add("s", pinging()).build().unwrap();
    let tools = hub.toolset(Caller::new("acme", "bot", "ada")).await.unwrap();
    let [ping, wake] = tools.tools().collect::<Vec<_>>()[..] else { panic!("{tools:?}") };
    assert_eq!((ping.risk, wake.risk), (Risk::Read, Risk::Write));
    assert_eq!(ping.description.as_deref(), Some("Pings."));
    assert_eq!(ping.input_schema["required"], json!(["host"]));
    assert_eq!(ping.input_schema["properties"]["host"]["description"], "The machine to reach.");

    let output = Output::from(run(&tools, "ping", json!({"host": "192.0.2.1"})).await);
    let pong = output.structured.unwrap();
    assert_eq!(pong, json!({"host": "192.0.2.1", "count": 1, "user": "ada"}));
    let schema = ping.output_schema.as_ref().unwrap();
    assert!(jsonschema::is_valid(schema, &pong) && !jsonschema::is_valid(schema, &json!({})));
}

#[tokio::test]
async fn results_that_are_not_objects_are_text() {
    assert_eq!(returned("plain").await, Output::text("plain"));
    assert_eq!(returned(vec![1, 2]).await, Output::text("[1,2]"));
    assert_eq!(returned(None::<u8>).await, Output::text("null"));
    assert_eq!(returned(()).await, Output::text("Done."));
    let image = Output::new([Content::bytes("chart", "image/png", b"png")]);
    assert_eq!(returned(image.clone()).await, image);
}

#[tokio::test]
async fn pins_approval_and_records_apply() {
    let records = Arc::new(Mutex::new(Vec::new()));
    let sink = Arc::clone(&records);
    let rules = Rules::default().deny("ping").pin(Pin::fixed("*", "host", "192.0.2.9"));
    let builder = Hub::builder().add("s", pinging().with_policy(rules));
    let (hub, tools) =
        open(builder.observer(move |it: &CallRecord| sink.lock().push(it.clone()))).await;
    let [wake] = tools.tools().collect::<Vec<_>>()[..] else { panic!("{tools:?}") };
    assert_eq!(wake.input_schema["properties"].get("host"), None);
    assert_eq!(kind(run(&tools, "ping", json!({})).await), ErrorKind::Denied);

    let pending = waiting(run(&tools, "wake", json!({"host": "192.0.2.1"})).await);
    hub.decide(&Caller::local(), &pending.id, Decision::Approve).await.unwrap();
    let output = Output::from(hub.resume(Caller::local(), &pending.id).await);
    assert_eq!(output.structured.unwrap()["host"], "192.0.2.9");
    let records = records.lock();
    assert_eq!(records.len(), 3);
    assert_eq!(records[2].steps[0].arguments, json!({"host": "192.0.2.9"}));
}

#[tokio::test]
async fn bad_arguments_are_refused_before_anyone_is_asked() {
    let tools = tools(pinging()).await;
    for (arguments, expected) in [
        (json!({"host": "nowhere"}), "host: invalid IPv4 address"),
        (json!({"host": "192.0.2.1", "cuont": 2}), "`count`"),
        (json!({"host": "192.0.2.1", "n": 2}), "`n` is not an argument"),
        (json!({}), "`host` is required"),
    ] {
        let error = run(&tools, "wake", arguments).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArguments);
        assert!(error.message().contains(expected), "{error}");
    }
}

#[tokio::test]
async fn a_pin_that_the_type_refuses_is_not_shown() {
    let rules = Rules::default().pin(Pin::fixed("*", "host", "inner-name"));
    let tools = tools(pinging().with_policy(rules)).await;
    for arguments in [json!({}), json!({"host": "192.0.2.1"})] {
        let error = run(&tools, "ping", arguments).await.unwrap_err();
        assert_eq!(
            error.message(),
            "invalid arguments: they, or a pinned value, do not fit the function's types"
        );
    }
}

#[tokio::test]
async fn an_enum_or_a_tree_can_be_the_arguments() {
    #[derive(Deserialize, Serialize, JsonSchema)]
    #[serde(tag = "shape")]
    enum Shape {
        Dot { size: u8 },
        Group { members: Vec<Shape> },
    }
    let echo = async |_, shape: Shape| Ok::<_, Infallible>(shape);
    let tools = tools(Functions::new().add("draw", "Draws.", Risk::Read, echo)).await;
    assert_eq!(tools.tools().next().unwrap().input_schema["type"], "object");
    let group = json!({"shape": "Group", "members": [{"shape": "Dot", "size": 1}]});
    assert_eq!(Output::from(run(&tools, "draw", group.clone()).await).structured, Some(group));
}

#[tokio::test(start_paused = true)]
async fn an_error_is_a_failed_result_unless_it_is_ours() {
    let attempts = Arc::new(AtomicU32::new(0));
    let flaky = move |_, ()| {
        std::future::ready(match attempts.fetch_add(1, Ordering::Relaxed) {
            0 => Err(Error::new(ErrorKind::Unavailable, "warming up")),
            attempt => Ok(attempt),
        })
    };
    let tools = tools(pinging().add("flaky", "Fails once.", Risk::Read, flaky)).await;
    let refused = run(&tools, "ping", json!({"host": "192.0.2.1", "count": 0})).await;
    assert_eq!(refused, Ok(Outcome::Done(Output::failed("ping at least once"))));
    assert_eq!(Output::from(run(&tools, "flaky", json!({})).await), Output::text("1"));
}

#[tokio::test]
async fn a_panic_is_an_error_that_withholds_its_message() {
    #[derive(JsonSchema)]
    struct Unreadable {}
    impl<'de> Deserialize<'de> for Unreadable {
        fn deserialize<D: serde::Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
            panic!("private")
        }
    }
    async fn late(_: Context, (): ()) -> Result<()> {
        tokio::task::yield_now().await;
        panic!("private")
    }
    let early = |_, ()| -> std::future::Ready<Result<()>> { panic!("private") };
    let functions = pinging()
        .add("late", "Panics.", Risk::Read, late)
        .add("early", "Panics.", Risk::Read, early)
        .add("reading", "Panics.", Risk::Read, async |_, _: Unreadable| Ok::<_, Error>(()))
        .add("write", "Panics.", Risk::Write, late);
    let rules = Rules::default().approval(Risk::Write, policy::Approval::Allow);
    let tools = tools(functions.with_policy(rules)).await;
    for name in ["late", "early", "reading"] {
        let error = run(&tools, name, json!({})).await.unwrap_err();
        let message = format!("the function `{name}` panicked");
        assert_eq!((error.kind(), error.message()), (ErrorKind::Upstream, message.as_str()));
    }
    assert_eq!(kind(run(&tools, "write", json!({})).await), ErrorKind::OutcomeUnknown);
    assert!(!Output::from(run(&tools, "ping", json!({"host": "192.0.2.1"})).await).is_error);
}

#[tokio::test(start_paused = true)]
async fn a_function_has_a_deadline() {
    let never = |_, ()| std::future::pending::<Result<()>>();
    let tools = tools(Functions::new().add("wait", "Waits.", Risk::Read, never)).await;
    assert_eq!(kind(run(&tools, "wait", json!({})).await), ErrorKind::Timeout);
}

#[test]
fn a_function_that_cannot_be_called_fails_the_build() {
    let bare = async |_, text: String| Ok::<_, Infallible>(text);
    for (functions, expected) in [
        (pinging().add("ping", "Again.", Risk::Read, ping), "two functions have the name `ping`"),
        (pinging().add("", "Nameless.", Risk::Read, ping), "needs a name"),
        (pinging().add("echo", "Echoes.", Risk::Read, bare), "`echo` has to take a struct"),
    ] {
        let error = Hub::builder().add("s", functions).build().unwrap_err();
        assert!(error.message().contains(expected), "{error}");
    }
}

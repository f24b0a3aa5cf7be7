//! The span of a call.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

use connectors_core::auth::Auth;
use connectors_core::*;
use parking_lot::Mutex;
use serde_json::json;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt as _};

use crate::fake::*;

#[derive(Clone, Default)]
struct Fields(Arc<Mutex<BTreeMap<&'static str, String>>>);

impl Fields {
    fn note(&self, field: &Field, value: &dyn Debug) {
        self.0.lock().insert(field.name(), format!("{value:?}").trim_matches('"').to_owned());
    }
}

impl<S: tracing::Subscriber> Layer<S> for Fields {
    fn on_new_span(&self, span: &Attributes<'_>, _: &Id, _: Context<'_, S>) {
        span.record(&mut |field: &Field, value: &dyn Debug| self.note(field, value));
    }

    fn on_record(&self, _: &Id, record: &Record<'_>, _: Context<'_, S>) {
        record.record(&mut |field: &Field, value: &dyn Debug| self.note(field, value));
    }
}

async fn span(builder: HubBuilder, call: ToolCall) -> BTreeMap<&'static str, String> {
    let (_, tools) =
        open(builder.add("s", Fake::new().with_auth(Auth::bearer("canary-3f9a")))).await;
    let fields = Fields::default();
    // While there is only one subscriber, a thread without any would switch the span off for all.
    let _second = tracing::Dispatch::new(tracing_subscriber::registry());
    let _guard =
        tracing::subscriber::set_default(tracing_subscriber::registry().with(fields.clone()));
    _ = tools.call(call.with_id("c1")).await;
    fields.0.lock().clone()
}

#[tokio::test]
async fn a_span_follows_the_conventions_and_has_content_only_on_request() {
    let arguments = json!({"tool": "s__get", "arguments": {"org": "acme canary-3f9a"}});
    let call = ToolCall::new("call_tool", arguments);
    let plain = span(Hub::builder(), call.clone()).await;
    for (name, value) in [
        ("otel.name", "execute_tool s__get"),
        ("gen_ai.operation.name", "execute_tool"),
        ("gen_ai.tool.name", "s__get"),
        ("gen_ai.tool.call.id", "c1"),
        ("connectors.outcome", "done"),
    ] {
        assert_eq!(plain[name], value);
    }
    assert!(!format!("{plain:?}").contains("acme") && !plain.contains_key("error.type"));

    let full = span(Hub::builder().trace_content(), call).await;
    for name in ["gen_ai.tool.call.arguments", "gen_ai.tool.call.result"] {
        assert!(full[name].contains("acme [redacted]"), "{full:?}");
    }
    let failed = span(Hub::builder(), ToolCall::new("s__nothing", json!({}))).await;
    assert_eq!((&*failed["error.type"], &*failed["otel.status_code"]), ("unknown_tool", "ERROR"));
}

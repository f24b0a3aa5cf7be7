//! Apify gives an actor's input schema only as a part of a build, beside its readme and changelog.

use connectors_openapi::OpenApi;
use serde_json::Value;

use super::envelope::Envelope;

pub(super) fn hooks(api: OpenApi) -> OpenApi {
    api.hook("get_actor_input", Envelope::PLAIN.keeping(input_schema))
}

fn input_schema(build: &Value) -> Option<Value> {
    let defined = build.pointer("/data/actorDefinition/input").filter(|it| it.is_object());
    // Older builds have it only as JSON text.
    let as_text = || serde_json::from_str(build.pointer("/data/inputSchema")?.as_str()?).ok();
    defined.cloned().or_else(as_text)
}

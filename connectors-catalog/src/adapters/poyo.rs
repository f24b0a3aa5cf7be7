//! Poyo puts its real status in `code`, and lists each model with all its schemas and examples.

use connectors_openapi::OpenApi;
use serde_json::{Value, json};

use super::envelope::Envelope;

const CODED: Envelope = Envelope::failing_if(|body| {
    body.get("code").and_then(Value::as_i64).is_some_and(|code| !matches!(code, 0 | 200))
});

pub(super) fn hooks(api: OpenApi) -> OpenApi {
    let api = api.hook("list_models", CODED.keeping(models_in_brief));
    CODED.around(api, &["generate", "get_balance", "get_model", "get_task"])
}

fn models_in_brief(body: &Value) -> Option<Value> {
    let brief = |model: &Value| {
        let fields = ["model_id", "category", "service_type", "description"].into_iter();
        Value::from_iter(fields.filter_map(|name| Some((name, model.get(name)?.clone()))))
    };
    let models = Vec::from_iter(body.pointer("/data/items")?.as_array()?.iter().map(brief));
    Some(json!({"models": models, "has_more": body.pointer("/data/has_more")}))
}

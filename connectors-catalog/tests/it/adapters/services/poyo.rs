use serde_json::json;

use super::Service;

#[tokio::test]
async fn a_generation_is_submitted_and_followed() {
    let (poyo, url) = (Service::open("poyo-api").await, "https://api.poyo.ai/api/generate");
    let generate = json!({"body": {"model": "gpt-image-2", "input": {"prompt": "A red kite"}}});
    poyo.sends("generate", generate, &format!("POST {url}/submit")).await;
    let follow = json!({"path": {"task_id": "t1"}});
    poyo.sends("get_task", follow, &format!("GET {url}/status/t1")).await;
}

#[tokio::test]
async fn a_code_other_than_0_or_200_is_a_failure() {
    let poyo = Service::open("poyo-api").await;
    for (status, code, is_error) in
        [(200, 0, false), (200, 200, false), (200, 402, true), (400, 0, true)]
    {
        poyo.vendor.answer("/api/generate/submit", status, json!({"code": code}));
        let arguments = json!({"body": {"model": "gpt-image-2", "input": {}}});
        assert_eq!(poyo.client.ran("generate", arguments).await.is_error, is_error, "{code}");
    }
}

#[tokio::test]
async fn models_are_listed_without_their_schemas() {
    let poyo = Service::open("poyo-api").await;
    let model = json!({"model_id": "m1", "category": "image", "input_schema": {"type": "object"}});
    let page = json!({"code": 200, "data": {"items": [model], "has_more": false}});
    poyo.vendor.answer("/v1/catalog/models", 200, page);
    let output = poyo.client.done("list_models", json!({"query": {"category": "image"}})).await;
    assert_eq!(poyo.vendor.last().url.query(), Some("limit=100&category=image"));
    assert!(!output.to_text().contains("input_schema"));
    let brief = json!({"models": [{"model_id": "m1", "category": "image"}], "has_more": false});
    assert_eq!(output.structured.unwrap()["body"], brief);
}

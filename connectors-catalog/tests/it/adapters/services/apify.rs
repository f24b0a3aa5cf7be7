use serde_json::json;

use super::Service;
use crate::support::reply;

#[tokio::test]
async fn an_actor_is_run_and_followed_to_its_results() {
    let (apify, url) = (Service::open("apify-api").await, "https://api.apify.com/v2");
    let run = json!({
        "path": {"actor_id": "acme~shops"},
        "query": {"maxTotalChargeUsd": 0.5},
        "body": {"city": "Oslo"},
    });
    let line = format!("POST {url}/actors/acme~shops/runs?maxTotalChargeUsd=0.5");
    apify.sends("run_actor", run, &line).await;
    let follow = json!({"path": {"run_id": "r1"}, "query": {"waitForFinish": 30}});
    apify.sends("get_run", follow, &format!("GET {url}/actor-runs/r1?waitForFinish=30")).await;

    apify.vendor.answer_with(|_| {
        let mut items = reply(200, &json!([{"name": "Kiosk"}]));
        items.headers_mut().insert("x-apify-pagination-total", 41.into());
        Some(items)
    });
    let read = json!({"path": {"dataset_id": "d1"}, "query": {"limit": 1}});
    let text = apify.client.done("get_dataset_items", read).await.to_text();
    assert!(text.contains("x-apify-pagination-total: 41") && text.contains("Kiosk"), "{text}");
}

#[tokio::test]
async fn an_input_schema_comes_without_the_rest_of_its_build() {
    let (apify, route) = (Service::open("apify-api").await, "/v2/actors/a1/builds/default");
    let (schema, readme) = (json!({"required": ["city"]}), "Long. ".repeat(10_000));
    let arguments = json!({"path": {"actor_id": "a1"}});
    for build in [
        json!({"readme": readme, "actorDefinition": {"input": schema}}),
        json!({"actorDefinition": {"input": null}, "inputSchema": schema.to_string()}),
    ] {
        apify.vendor.answer(route, 200, json!({"data": build}));
        let output = apify.client.done("get_actor_input", arguments.clone()).await;
        assert!(output.to_text().contains(&schema.to_string()));
        assert_eq!(output.structured.unwrap()["body"], schema);
    }

    apify.vendor.answer(route, 200, json!({"data": {"readme": "It takes no input."}}));
    let output = apify.client.done("get_actor_input", arguments).await;
    assert!(output.to_text().contains("It takes no input."));
}

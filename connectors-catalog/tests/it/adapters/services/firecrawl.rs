use serde_json::json;

use super::Service;

#[tokio::test]
async fn a_crawl_is_started_with_a_limit_paged_and_cancelled() {
    let firecrawl = Service::open("firecrawl-api").await;
    let (url, path) = ("https://api.firecrawl.dev/v2/crawl", json!({"id": "c1"}));
    firecrawl.refuses("start_crawl", json!({"body": {"url": "https://a.example"}})).await;
    let start = json!({"body": {"url": "https://a.example", "limit": 20}});
    firecrawl.sends("start_crawl", start, &format!("POST {url}")).await;
    let page = json!({"path": path, "query": {"skip": 10}});
    firecrawl.sends("get_crawl", page, &format!("GET {url}/c1?skip=10")).await;
    firecrawl.sends("cancel_crawl", json!({"path": path}), &format!("DELETE {url}/c1")).await;
}

#[tokio::test]
async fn a_read_cannot_act_on_a_page() {
    let body = json!({"url": "https://a.example", "actions": [{"type": "click", "selector": "a"}]});
    Service::open("firecrawl-api").await.refuses("scrape", json!({"body": body})).await;
}

#[tokio::test]
async fn a_failure_inside_a_200_is_flagged() {
    let firecrawl = Service::open("firecrawl-api").await;
    for success in [true, false] {
        firecrawl.vendor.answer("/v2/scrape", 200, json!({"success": success, "error": "No host"}));
        let arguments = json!({"body": {"url": "https://a.example"}});
        let output = firecrawl.client.ran("scrape", arguments).await;
        assert_eq!(output.is_error, !success);
        assert!(output.to_text().contains("No host"));
    }
}

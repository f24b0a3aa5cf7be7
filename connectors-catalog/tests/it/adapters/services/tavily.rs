use serde_json::json;

use super::Service;

#[tokio::test]
async fn the_web_is_searched_read_and_researched() {
    let tavily = Service::open("tavily-api").await;
    let search = json!({"body": {"query": "tides", "topic": "news", "max_results": 3}});
    tavily.sends("search", search, "POST https://api.tavily.com/search").await;
    let extract = json!({"body": {"urls": ["https://a.example"]}});
    tavily.sends("extract", extract, "POST https://api.tavily.com/extract").await;

    let start = json!({"body": {"input": "What moves the tides?"}});
    tavily.sends("start_research", start, "POST https://api.tavily.com/research").await;
    let follow = json!({"path": {"request_id": "r-1"}});
    tavily.sends("get_research", follow, "GET https://api.tavily.com/research/r-1").await;
}

use serde_json::json;

use super::Service;

const ZONE: &str = "https://api.cloudflare.com/client/v4/zones/z1";

#[tokio::test]
async fn a_dns_record_is_found_changed_and_deleted() {
    let cloudflare = Service::open("cloudflare-api").await;
    let find = json!({"path": {"zone_id": "z1"}, "query": {"name.exact": "a.example", "page": 2}});
    let line = format!("GET {ZONE}/dns_records?name.exact=a.example&page=2");
    cloudflare.sends("list_dns_records", find, &line).await;

    let (path, url) =
        (json!({"zone_id": "z1", "record_id": "r1"}), format!("{ZONE}/dns_records/r1"));
    let record = json!({"type": "CNAME", "name": "a.example", "content": "b.example", "ttl": 1});
    let update = json!({"path": path, "body": record});
    cloudflare.sends("update_dns_record", update, &format!("PATCH {url}")).await;
    cloudflare.sends("delete_dns_record", json!({"path": path}), &format!("DELETE {url}")).await;
}

#[tokio::test]
async fn only_its_own_tool_purges_everything_and_a_denial_is_flagged() {
    let cloudflare = Service::open("cloudflare-api").await;
    let purge = json!({"path": {"zone_id": "z1"}, "body": {"purge_everything": true}});
    cloudflare.refuses("purge_cache", purge.clone()).await;
    cloudflare.sends("purge_whole_cache", purge.clone(), &format!("POST {ZONE}/purge_cache")).await;

    let denial = json!({"success": false, "errors": [{"message": "Unable to purge"}]});
    cloudflare.vendor.answer("/client/v4/zones/z1/purge_cache", 200, denial);
    let output = cloudflare.client.ran("purge_whole_cache", purge).await;
    assert!(output.is_error && output.to_text().contains("Unable to purge"), "{output:?}");
}

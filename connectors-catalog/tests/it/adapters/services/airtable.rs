use serde_json::json;

use super::Service;

#[tokio::test]
async fn records_are_listed_created_and_deleted_by_their_tables_name() {
    let airtable = Service::open("airtable-api").await;
    let path = json!({"base_id": "app1", "table": "Open deals"});
    let url = "https://api.airtable.com/v0/app1/Open%20deals";

    let list = json!({"path": path, "body": {"filterByFormula": "{Won}", "offset": "itr1/rec1"}});
    airtable.sends("list_records", list, &format!("POST {url}/listRecords")).await;
    let create = json!({"path": path, "body": {"records": [{"fields": {"Name": "Acme"}}]}});
    airtable.sends("create_records", create, &format!("POST {url}")).await;
    let delete = json!({"path": path, "query": {"records[]": ["rec1", "rec2"]}});
    let line = format!("DELETE {url}?records%5B%5D=rec1&records%5B%5D=rec2");
    airtable.sends("delete_records", delete, &line).await;
}

#[tokio::test]
async fn a_tool_for_records_keeps_to_ten_records_of_a_base() {
    let airtable = Service::open("airtable-api").await;
    for (base, count) in [("meta", 1), ("app1", 11), ("app1", 0)] {
        let path = json!({"base_id": base, "table": "bases"});
        let query = json!({"records[]": vec!["rec1"; count]});
        airtable.refuses("delete_records", json!({"path": path, "query": query})).await;
    }
}

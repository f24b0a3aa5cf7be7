use serde_json::json;

use super::Service;

#[tokio::test]
async fn a_page_is_found_read_edited_and_trashed() {
    let (notion, path) = (Service::open("notion-api").await, json!({"page_id": "p1"}));
    let search = json!({"body": {"query": "plan", "start_cursor": "c2"}});
    let seen = notion.sends("search", search, "POST https://api.notion.com/v1/search").await;
    assert_eq!(seen.header("notion-version"), Some("2026-03-11"));

    notion.vendor.answer("/v1/pages/p1/markdown", 200, json!({"markdown": "# Plan"}));
    let page = notion.client.done("read_page", json!({"path": path})).await;
    assert!(page.to_text().contains("# Plan"));

    let updates = json!({"content_updates": [{"old_str": "Plan", "new_str": "Goal"}]});
    let edit = json!({"path": path, "body": {"type": "update_content", "update_content": updates}});
    notion.sends("edit_page", edit, "PATCH https://api.notion.com/v1/pages/p1/markdown").await;
    let trash = json!({"path": path, "body": {"in_trash": true}});
    notion.sends("trash_page", trash, "PATCH https://api.notion.com/v1/pages/p1").await;
}

#[tokio::test]
async fn a_write_cannot_do_the_work_of_a_destructive_tool() {
    let notion = Service::open("notion-api").await;
    let overwrite = json!({"type": "replace_content", "replace_content": {"new_str": ""}});
    for (tool, body) in [
        ("update_page", json!({"in_trash": true})),
        ("update_page", json!({"archived": true})),
        ("update_page", json!({"erase_content": true})),
        ("edit_page", overwrite),
    ] {
        notion.refuses(tool, json!({"path": {"page_id": "p1"}, "body": body})).await;
    }
}

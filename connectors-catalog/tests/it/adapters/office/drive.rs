use serde_json::{Value, json};

use super::Wire;
use crate::support::Seen;

#[tokio::test]
async fn every_tool_makes_its_request() {
    let path = json!({"fileId": "f1"});
    let folder = json!({"name": "Q1", "mimeType": "application/vnd.google-apps.folder"});
    let person = json!({"type": "user", "role": "reader", "emailAddress": "ann@example.com"});
    let anyone = json!({"type": "anyone", "role": "reader"});
    #[rustfmt::skip]
    let cases = [
        ("search_files", json!({"query": {"q": "name contains 'R&D'", "pageToken": "p2"}}),
            "GET /files supportsAllDrives=true&includeItemsFromAllDrives=true&q=name contains 'R&D'&pageToken=p2"),
        ("list_shared_drives", json!({}), "GET /drives"),
        ("get_file", json!({"path": path}), "GET /files/f1 supportsAllDrives=true"),
        ("download_file", json!({"path": path}), "GET /files/f1 supportsAllDrives=true&alt=media"),
        ("export_file", json!({"path": path, "query": {"mimeType": "text/csv"}}), "GET /files/f1/export mimeType=text/csv"),
        ("create_folder", json!({"body": folder}), "POST /files supportsAllDrives=true"),
        ("copy_file", json!({"path": path, "body": {"name": "Copy", "parents": ["d2"]}}), "POST /files/f1/copy supportsAllDrives=true"),
        ("update_file", json!({"path": path, "body": {"name": "New"}}), "PATCH /files/f1 supportsAllDrives=true"),
        ("move_file", json!({"path": path, "query": {"addParents": "d2", "removeParents": "d1"}}),
            "PATCH /files/f1 supportsAllDrives=true&addParents=d2&removeParents=d1"),
        ("trash_file", json!({"path": path, "body": {"trashed": true}}), "PATCH /files/f1 supportsAllDrives=true"),
        ("restore_file", json!({"path": path, "body": {"trashed": false}}), "PATCH /files/f1 supportsAllDrives=true"),
        ("list_permissions", json!({"path": path}), "GET /files/f1/permissions supportsAllDrives=true"),
        ("share_file", json!({"path": path, "body": person}), "POST /files/f1/permissions supportsAllDrives=true"),
        ("publish_file", json!({"path": path, "body": anyone}), "POST /files/f1/permissions supportsAllDrives=true"),
        ("unshare_file", json!({"path": {"fileId": "f1", "permissionId": "anyoneWithLink"}}),
            "DELETE /files/f1/permissions/anyoneWithLink supportsAllDrives=true"),
    ];
    let (wire, hooked) = (Wire::of("google-drive-api").await, ["create_file", "replace_content"]);
    wire.assert_all("https://www.googleapis.com/drive/v3", &hooked, &cases).await;

    // Tools that share an endpoint cannot stand in for one another.
    let trashed = json!({"path": path, "body": {"trashed": true}});
    wire.assert_refuses("update_file", trashed.clone(), "trashed").await;
    wire.assert_refuses("restore_file", trashed, "trashed").await;
    wire.assert_refuses("share_file", json!({"path": path, "body": anyone}), "body").await;
}

/// The metadata, and the type and bytes of the content.
fn upload(seen: &Seen) -> (Value, String, String) {
    let boundary =
        seen.header("content-type").unwrap().strip_prefix("multipart/related; boundary=");
    let text = String::from_utf8_lossy(&seen.body);
    let delimiter = format!("--{}", boundary.unwrap());
    let parts = text.split(&delimiter).filter_map(|part| {
        let (head, content) = part.split_once("\r\n\r\n")?;
        Some((
            // As in Google's own client, a part has no other header.
            head.strip_prefix("\r\nContent-Type: ")?.to_owned(),
            content.strip_suffix("\r\n")?.to_owned(),
        ))
    });
    let [(json, metadata), (media_type, content)] = Vec::from_iter(parts).try_into().unwrap();
    assert_eq!(json, "application/json");
    (serde_json::from_str(&metadata).unwrap(), media_type, content)
}

#[tokio::test]
async fn a_file_is_created_with_its_content() {
    let (wire, text) = (Wire::of("google-drive-api").await, "# Café\r\n\r\n--x\nEnd");
    let file = json!({
        "name": "Menü", "folderId": "d1", "convertTo": "document", "contentType": "text/markdown", "text": text,
    });
    let seen = wire.sent("create_file", json!({"body": file})).await;
    let url = "https://www.googleapis.com/upload/drive/v3/files";
    assert!(seen.line().starts_with(&format!("POST {url}?uploadType=multipart&")));
    let native = "application/vnd.google-apps.document";
    let metadata = json!({"name": "Menü", "parents": ["d1"], "mimeType": native});
    assert_eq!(upload(&seen), (metadata, "text/markdown".into(), text.into()));

    let content = json!({"contentType": "image/png", "base64": "AAEC"});
    let seen =
        wire.sent("replace_content", json!({"path": {"fileId": "f1"}, "body": content})).await;
    assert!(seen.line().starts_with(&format!("PATCH {url}/f1?uploadType=multipart&")));
    assert_eq!(upload(&seen), (json!({}), "image/png".into(), "\0\x01\x02".into()));
}

#[tokio::test]
async fn unclear_content_is_refused() {
    let wire = Wire::of("google-drive-api").await;
    for (mut file, words) in [
        (json!({"contentType": "text/plain"}), "exactly one"),
        (json!({"contentType": "text/plain", "text": "a", "base64": "Yg=="}), "exactly one"),
        (json!({"contentType": "image/png", "base64": "not base64"}), "body.base64"),
        (json!({"contentType": "text/plain\r\nX-Other: 1", "text": "a"}), "contentType"),
        (json!({"contentType": "text/plain;base64,QQ==", "text": "a"}), "contentType"),
        (json!({"contentType": "text/*", "text": "a"}), "contentType"),
    ] {
        file["name"] = "a".into();
        wire.assert_refuses("create_file", json!({"body": file}), words).await;
    }
}

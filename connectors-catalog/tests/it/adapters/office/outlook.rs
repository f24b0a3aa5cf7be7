use connectors_catalog::{Catalog, Preset};
use connectors_core::auth::Auth;
use connectors_core::{Caller, Outcome, Source as _, ToolCall};
use serde_json::json;

use super::{Wire, body};
use crate::support::{Vendor, assert_fails};

#[tokio::test]
async fn every_tool_makes_its_request() {
    let (path, inbox) = (json!({"id": "AAM-k_1="}), json!({"folderId": "inbox"}));
    let to = json!([{"emailAddress": {"address": "ann@example.com"}}]);
    let text = json!({"contentType": "text", "content": "1 < 2\nÀ bientôt"});
    let mail = json!({"toRecipients": to, "subject": "Café", "body": text});
    let reply = json!({"message": {"toRecipients": to, "body": text}});
    let labels = json!({"isRead": true, "categories": ["Red"], "flag": {"flagStatus": "flagged"}});
    #[rustfmt::skip]
    let cases = [
        ("search_messages", json!({"query": {"$search": "\"R&D\"", "$top": 5}}), "GET /messages $search=\"R&D\"&$top=5"),
        ("list_messages", json!({"path": inbox, "query": {"$filter": "isRead eq false", "$skip": 12}}),
            "GET /mailFolders/inbox/messages $filter=isRead eq false&$skip=12"),
        ("read_message", json!({"path": path}), "GET /messages/AAM-k_1%3D"),
        ("list_attachments", json!({"path": path}), "GET /messages/AAM-k_1%3D/attachments"),
        ("read_attachment", json!({"path": {"id": "m1", "attachmentId": "a1"}}), "GET /messages/m1/attachments/a1"),
        ("send_message", json!({"body": {"message": mail}}), "POST /sendMail"),
        ("forward_message", json!({"path": path, "body": {"toRecipients": to}}), "POST /messages/AAM-k_1%3D/forward"),
        ("create_draft", json!({"body": mail}), "POST /messages"),
        ("create_reply_draft", json!({"path": path, "body": reply}), "POST /messages/AAM-k_1%3D/createReply"),
        ("update_draft", json!({"path": path, "body": {"subject": "New"}}), "PATCH /messages/AAM-k_1%3D"),
        ("label_message", json!({"path": path, "body": labels}), "PATCH /messages/AAM-k_1%3D"),
        ("move_message", json!({"path": path, "body": {"destinationId": "archive"}}), "POST /messages/AAM-k_1%3D/move"),
        ("delete_message", json!({"path": path}), "DELETE /messages/AAM-k_1%3D"),
        ("list_folders", json!({"path": inbox}), "GET /mailFolders/inbox/childFolders"),
        ("create_folder", json!({"path": inbox, "body": {"displayName": "Bills"}}), "POST /mailFolders/inbox/childFolders"),
    ];
    let wire = Wire::of("outlook-mail-api").await;
    wire.assert_all("https://graph.microsoft.com/v1.0/me", &[], &cases).await;

    let seen = wire.sent("read_message", json!({"path": path})).await;
    assert_eq!(seen.header("prefer"), Some("outlook.body-content-type=\"text\""));
    let unaddressed = json!({"path": path, "body": {"message": {"body": text}}});
    wire.assert_refuses("create_reply_draft", unaddressed, "toRecipients").await;
    wire.assert_refuses("label_message", json!({"path": path, "body": mail}), "body").await;
    let two = json!([{"emailAddress": {"address": "ann@example.com; bob@example.com"}}]);
    let forward = json!({"path": path, "body": {"toRecipients": two}});
    wire.assert_refuses("forward_message", forward, "address").await;
}

#[tokio::test]
async fn an_attachment_is_read_as_text() {
    let wire = Wire::of("outlook-mail-api").await;
    let arguments = json!({"path": {"id": "m1", "attachmentId": "a1"}});
    let output = wire.read("read_attachment", arguments, json!({"contentBytes": "Pz8/w6k="})).await;
    assert_eq!(body(&output), json!({"text": "???é"}));
}

#[tokio::test]
async fn a_tool_with_a_hook_forgives_the_same_slips() {
    let arguments = json!({"path": r#"{"id": "m1", "attachmentId": 7}"#, "query": null});
    let seen = Wire::of("outlook-mail-api").await.sent("read_attachment", arguments).await;
    assert_eq!(seen.url.path(), "/v1.0/me/messages/m1/attachments/7");
}

#[tokio::test]
async fn an_approval_shows_every_recipient_whole() {
    let outlook = Preset::new("outlook-mail-api").with_auth(Auth::bearer("a-test-token"));
    let hub = Vendor::default().hub(Catalog::default()).add("it", outlook).build().unwrap();
    let address = |n: usize| format!("{n:0>242}@example.com");
    let send = |count: usize| {
        let to =
            Vec::from_iter((0..count).map(|n| json!({"emailAddress": {"address": address(n)}})));
        let text = json!({"contentType": "text", "content": "x".repeat(1000)});
        let mail = json!({"bccRecipients": to, "toRecipients": to, "subject": "", "body": text});
        hub.call(
            Caller::local(),
            ToolCall::new("it__send_message", json!({"body": {"message": mail}})),
        )
    };
    let Ok(Outcome::NeedsApproval(pending)) = send(100).await else { panic!("it did not wait") };
    assert!((0..100).all(|n| pending.summary.matches(&address(n)).count() == 2));
    assert!(pending.summary.contains("… and 652 more characters"));
    assert_fails(send(101).await, connectors_core::ErrorKind::InvalidArguments, "100");
}

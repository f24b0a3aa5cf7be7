use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE;
use connectors_catalog::{Catalog, Preset};
use connectors_core::auth::Auth;
use connectors_core::policy::{Pin, Rules};
use connectors_core::{ActionClass, Caller, Content, Decision, Outcome, Source as _, ToolCall};
use serde_json::{Value, json};

use super::{Wire, body};
use crate::support::Vendor;

const BASE: &str = "https://gmail.googleapis.com/gmail/v1/users/me";

/// A mail, with these fields changed.
fn mail(changes: Value) -> Value {
    let mut mail = json!({"to": ["ann@example.com"], "subject": "Lunch", "text": "At noon?"});
    mail.as_object_mut().unwrap().extend(changes.as_object().cloned().unwrap());
    json!({"body": mail})
}

/// The lines of a message's head, and its body.
fn opened(message: &Value) -> (Vec<String>, String) {
    let raw =
        String::from_utf8(URL_SAFE.decode(message["raw"].as_str().unwrap()).unwrap()).unwrap();
    let (head, text) = raw.split_once("\r\n\r\n").unwrap();
    (head.split("\r\n").map(str::to_owned).collect(), text.to_owned())
}

#[tokio::test]
async fn every_tool_makes_its_request() {
    let (path, name) = (json!({"id": "x1"}), json!({"name": "Bills"}));
    let filed = json!({"addLabelIds": ["Label_1"], "removeLabelIds": ["INBOX"]});
    #[rustfmt::skip]
    let cases = [
        ("get_profile", json!({}), "GET /profile"),
        ("search_threads", json!({"query": {"q": "from:a+b@example.com", "pageToken": "p2"}}), "GET /threads q=from:a+b@example.com&pageToken=p2"),
        ("read_thread", json!({"path": path}), "GET /threads/x1 format=full"),
        ("label_thread", json!({"path": path, "body": filed}), "POST /threads/x1/modify"),
        ("search_messages", json!({"query": {"maxResults": 5}}), "GET /messages maxResults=5"),
        ("read_message", json!({"path": path}), "GET /messages/x1 format=full"),
        ("read_attachment", json!({"path": {"id": "x1", "attachmentId": "a1"}}), "GET /messages/x1/attachments/a1"),
        ("label_message", json!({"path": path, "body": filed}), "POST /messages/x1/modify"),
        ("label_messages", json!({"body": {"ids": ["x1"], "removeLabelIds": ["UNREAD"]}}), "POST /messages/batchModify"),
        ("trash_message", json!({"path": path}), "POST /messages/x1/trash"),
        ("restore_message", json!({"path": path}), "POST /messages/x1/untrash"),
        ("list_drafts", json!({}), "GET /drafts"),
        ("read_draft", json!({"path": path}), "GET /drafts/x1 format=full"),
        ("delete_draft", json!({"path": path}), "DELETE /drafts/x1"),
        ("list_labels", json!({}), "GET /labels"),
        ("create_label", json!({"body": name}), "POST /labels"),
        ("rename_label", json!({"path": path, "body": name}), "PATCH /labels/x1"),
        ("delete_label", json!({"path": path}), "DELETE /labels/x1"),
    ];
    let hooked =
        ["send_message", "reply_to_message", "create_draft", "replace_draft", "send_draft"];
    let wire = Wire::of("gmail-api").await;
    wire.assert_all(BASE, &hooked, &cases).await;

    let trashed = json!({"path": path, "body": {"addLabelIds": ["TRASH"]}});
    wire.assert_refuses("label_message", trashed, "addLabelIds").await;
}

#[tokio::test]
async fn a_mail_is_sent_from_its_fields() {
    let wire = Wire::of("gmail-api").await;
    let text = "Hello\n\nBcc: eve@example.com";
    let fields = json!({"cc": ["b@example.com", "o'neil+x@example.com"], "text": text});
    let seen = wire.sent("send_message", mail(fields)).await;
    assert_eq!(seen.line(), format!("POST {BASE}/messages/send"));
    let (head, text) = opened(&seen.json());
    let expected = [
        "Content-Type: text/plain; charset=\"utf-8\"",
        "MIME-Version: 1.0",
        "Subject: Lunch",
        "To: <ann@example.com>",
        "Cc: <b@example.com>, <o'neil+x@example.com>",
        "Content-Transfer-Encoding: 7bit",
    ];
    assert_eq!(head, expected);
    assert_eq!(text, "Hello\r\n\r\nBcc: eve@example.com");

    for (subject, encoded) in [("日本語", "5pel5pys6Kqe"), ("=?a?=", "PT9hPz0=")] {
        let seen = wire.sent("send_message", mail(json!({"subject": subject}))).await;
        assert_eq!(opened(&seen.json()).0[2], format!("Subject: =?utf-8?B?{encoded}?="));
    }
}

#[tokio::test]
async fn a_reply_joins_its_thread_and_a_draft_wraps_the_same_message() {
    let wire = Wire::of("gmail-api").await;
    let references = "<a@example.com>\r\nBcc: broken";
    let original =
        json!({"threadId": "t1", "messageId": "<b@example.com>", "references": references});
    let mut reply = mail(json!({"inReplyTo": original}));
    let seen = wire.sent("reply_to_message", reply.clone()).await;
    assert_eq!(seen.line(), format!("POST {BASE}/messages/send"));
    let message = seen.json();
    assert_eq!(message["threadId"], "t1");
    let threading = ["In-Reply-To: <b@example.com>", "References: <a@example.com> <b@example.com>"];
    assert_eq!(opened(&message).0[4..6], threading);

    let seen = wire.sent("create_draft", reply.clone()).await;
    assert_eq!(
        (seen.line(), seen.json()),
        (format!("POST {BASE}/drafts"), json!({"message": message}))
    );
    let seen =
        wire.sent("replace_draft", json!({"path": {"id": "r-1"}, "body": reply["body"]})).await;
    assert_eq!(
        (seen.line(), seen.json()),
        (format!("PUT {BASE}/drafts/r-1"), json!({"message": message}))
    );
    reply["body"]["draftId"] = "r-1".into();
    let seen = wire.sent("send_draft", reply).await;
    assert_eq!(seen.line(), format!("POST {BASE}/drafts/send"));
    assert_eq!(seen.json(), json!({"id": "r-1", "message": message}));
    wire.assert_refuses("send_draft", json!({"body": {"draftId": "r-1"}}), "to").await;
}

#[tokio::test]
async fn no_field_can_add_a_header_or_hide_a_recipient() {
    let wire = Wire::of("gmail-api").await;
    for address in [
        "ann@example.com\r\nBcc: eve@example.com",
        "ann@example.com, eve@example.com",
        "ann@example.com <eve@example.com>",
        "(ann@example.com)eve@example.com",
        "eve%example.org@example.com",
        "=?utf-8?q?eve=40example.org=3e?=@example.com",
        "ann@exаmple.com",
        "ann",
        "",
    ] {
        for field in ["to", "cc", "bcc"] {
            let arguments = mail(json!({field: ["bob@example.com", address]}));
            wire.assert_refuses("send_message", arguments, &format!("body.{field}[1]")).await;
        }
    }
    for subject in ["a\r\nBcc: eve@example.com", "a\nb", "a\rb", "a\0", "a\u{85}b", "a\u{2028}b"] {
        wire.assert_refuses("send_message", mail(json!({"subject": subject})), "one line").await;
    }
    let original = json!({"threadId": "t1", "messageId": "<a@b>\r\nBcc: <eve@example.com>"});
    wire.assert_refuses("reply_to_message", mail(json!({"inReplyTo": original})), "messageId")
        .await;
    wire.assert_refuses("send_message", mail(json!({"raw": "VG86"})), "raw").await;
}

#[tokio::test]
async fn a_person_approves_the_fields_that_are_sent() {
    let (vendor, person) = (Vendor::default(), Caller::local());
    let rules = Rules::default().pin(Pin::fixed("send_message", "bcc", json!(["log@example.com"])));
    let gmail = Preset::new("gmail-api").with_auth(Auth::bearer("a-test-token")).with_policy(rules);
    let hub = vendor.hub(Catalog::default()).add("mail", gmail).build().unwrap();
    let call = ToolCall::new("mail__send_message", mail(json!({})));
    let Ok(Outcome::NeedsApproval(pending)) = hub.call(person.clone(), call).await else {
        panic!("expected it to wait")
    };
    assert_eq!(pending.steps[0].arguments, mail(json!({"bcc": ["log@example.com"]})));
    assert_eq!(pending.steps[0].class, Some(ActionClass::Send));
    assert!(vendor.take().is_empty());

    hub.decide(&person, &pending.id, Decision::Approve).await.unwrap();
    assert!(matches!(hub.resume(person, &pending.id).await, Ok(Outcome::Done(_))));
    let (head, text) = opened(&vendor.last().json());
    assert_eq!(head[2..5], ["Subject: Lunch", "To: <ann@example.com>", "Bcc: <log@example.com>"]);
    assert_eq!(text, "At noon?");
}

#[tokio::test]
async fn a_rule_against_a_route_covers_each_tool_on_it() {
    let rules = Rules::default().deny(["POST /users/me/messages/send", "/users/me/threads/{id}"]);
    let gmail = Preset::new("gmail-api").with_auth(Auth::bearer("a-test-token")).with_policy(rules);
    let hub = Vendor::default().hub(Catalog::default()).add("mail", gmail).build().unwrap();
    let view = hub.view(&Caller::local(), "mail").await.unwrap();
    let tools = ["send_message", "reply_to_message", "read_thread", "read_message"];
    assert_eq!(tools.map(|id| view.operation(id).is_ok()), [false, false, false, true]);
}

#[tokio::test]
async fn a_message_a_thread_and_a_draft_are_read_as_text() {
    let (wire, id) = (Wire::of("gmail-api").await, json!({"path": {"id": "x1"}}));
    let message: Value = serde_json::from_str(include_str!("message.json")).unwrap();
    let plain = json!({
        "id": "m1",
        "threadId": "t1",
        "labelIds": ["INBOX"],
        "from": "Zoë <zoe@example.com>",
        "subject": "Café",
        "messageId": "<b@example.com>",
        "references": "<a@example.com>",
        "attachments": [{"attachmentId": "a1", "name": "bill.csv", "mimeType": "text/csv", "size": 12}],
        "text": "À midi ?\n\nZoë",
    });
    for (tool, reply, expected) in [
        (
            "read_thread",
            json!({"id": "t1", "messages": [message]}),
            json!({"id": "t1", "messages": [plain]}),
        ),
        (
            "read_draft",
            json!({"id": "r1", "message": message}),
            json!({"id": "r1", "message": plain}),
        ),
        ("read_message", message, plain),
    ] {
        assert_eq!(body(&wire.read(tool, id.clone(), reply).await), expected);
    }

    wire.vendor.answer("/gmail/v1/users/me/messages/x1", 404, json!({"error": "Not there"}));
    let output = wire.client.ran("read_message", id).await;
    assert!(output.is_error && output.to_text().contains("Not there"));
}

#[tokio::test]
async fn html_and_other_charsets_become_text() {
    let wire = Wire::of("gmail-api").await;
    let page = "<title>T</title><style>p > a {}</style><!-- c --><h1>Fish &amp;\n chips</h1>\
                <ul><li>one<li><a href='https://example.com/?a&amp;b'>two</a></ul>\
                <table><tr><td>1<td>2</table><pre>a\nb</pre><script>'</p>'</script>";
    let deep = format!("{}end", "<div><a>".repeat(20_000));
    let cases: [(&str, &str, &[u8], &str); 6] = [
        (
            "text/html",
            "utf-8",
            page.as_bytes(),
            "Fish & chips\n- one\n- two (https://example.com/?a&b)\n1 2\na\nb",
        ),
        ("text/html", "utf-8", deep.as_bytes(), "end"),
        ("text/plain", "iso-8859-1", b"caf\xE9", "café"),
        ("text/plain", "iso-8859-1", "café".as_bytes(), "café"),
        ("text/plain", "iso-2022-jp", b"\x1B$BF|K\\\x1B(B", "日本"),
        ("text/plain", "unheard-of", b"a\xFF", "a\u{FFFD}"),
    ];
    for (media_type, charset, bytes, text) in cases {
        let header = json!({"name": "Content-Type", "value": format!("{media_type}; charset=\"{charset}\"")});
        let part = json!({"mimeType": media_type, "headers": [header], "body": {"data": URL_SAFE.encode(bytes)}});
        let blank = json!({"mimeType": "text/plain", "body": {"data": URL_SAFE.encode("\r\n")}});
        let payload = json!({"mimeType": "multipart/alternative", "parts": [blank, part]});
        let message = json!({"id": "m1", "threadId": "t1", "payload": payload});
        let output = wire.read("read_message", json!({"path": {"id": "m1"}}), message).await;
        assert_eq!(body(&output)["text"], text);
    }
}

#[tokio::test]
async fn an_attachment_is_text_or_media() {
    let wire = Wire::of("gmail-api").await;
    let read = async |bytes: &[u8]| {
        let arguments = json!({"path": {"id": "m1", "attachmentId": "a1"}});
        wire.read("read_attachment", arguments, json!({"data": URL_SAFE.encode(bytes)})).await
    };
    assert_eq!(body(&read(b"a,b\n???").await), json!({"text": "a,b\n???"}));
    for (bytes, media_type) in [(b"\x89PNG\n", "image/png"), (b"%PDF-", "application/pdf")] {
        let media = Content::bytes("attachment:", media_type, bytes);
        assert_eq!(read(bytes).await.content.last(), Some(&media));
    }
}

use serde_json::json;

use super::{Wire, body};

#[tokio::test]
async fn every_tool_makes_its_request() {
    let (path, range) = (json!({"documentId": "d1"}), json!({"startIndex": 1, "endIndex": 6}));
    let append =
        json!({"requests": [{"insertText": {"text": "\nMore", "endOfSegmentLocation": {}}}]});
    let requests = json!([
        {"replaceAllText": {"containsText": {"text": "a", "matchCase": true}, "replaceText": ""}},
        {"insertText": {"text": "x", "location": {"index": 7, "tabId": "t.0"}}},
        {"updateTextStyle": {"range": range, "textStyle": {"bold": true}, "fields": "bold"}},
        {"deleteContentRange": {"range": range}},
    ]);
    let edit = json!({"requests": requests, "writeControl": {"requiredRevisionId": "r7"}});
    #[rustfmt::skip]
    let cases = [
        ("create_document", json!({"body": {"title": "Plan"}}), "POST /documents"),
        ("read_document", json!({"path": path}), "GET /documents/d1 includeTabsContent=true"),
        ("append_text", json!({"path": path, "body": append}), "POST /documents/d1:batchUpdate"),
        ("edit_document", json!({"path": path, "body": edit}), "POST /documents/d1:batchUpdate"),
    ];
    let wire = Wire::of("google-docs-api").await;
    wire.assert_all("https://docs.googleapis.com/v1", &[], &cases).await;

    let unchecked = json!({"path": path, "body": {"requests": requests}});
    wire.assert_refuses("append_text", unchecked.clone(), "requests").await;
    wire.assert_refuses("edit_document", unchecked, "writeControl").await;
}

#[tokio::test]
async fn a_document_is_read_as_text() {
    let document = serde_json::from_str(include_str!("document.json")).unwrap();
    let wire = Wire::of("google-docs-api").await;
    let output = wire.read("read_document", json!({"path": {"documentId": "d1"}}), document).await;
    let main = [
        "[1-7 HEADING_1] Goals",
        "[7-22 bullet] See café⟦link https://example.com⟧ now⟦suggested insertion s1⟧\
         ⟦person ann@example.com⟧⟦footnote f1⟧",
        "[25-28 row 1 column 1] Q1⟦suggested deletion s2⟧",
        "[29-33 row 1 column 2] ⟦date 2 Mar 2026⟧⟦link https://example.com/file⟧⟦image i1⟧",
        "⟦footnote f1⟧",
        "Soon.",
    ];
    let tabs = json!([
        {"tabId": "t.0", "title": "Main", "text": main.join("\n")},
        {"tabId": "t.1", "title": "Notes", "text": "[2-5] Hi"},
    ]);
    let expected = json!({"documentId": "d1", "title": "Plan", "revisionId": "r7", "tabs": tabs});
    assert_eq!(body(&output), expected);
}

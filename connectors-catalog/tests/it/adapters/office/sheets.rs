use serde_json::json;

use super::Wire;

#[tokio::test]
async fn every_tool_makes_its_request() {
    let (id, raw) = (json!({"spreadsheetId": "s1"}), json!({"valueInputOption": "RAW"}));
    let path = json!({"spreadsheetId": "s1", "range": "'Q1/Q2'!A1:B2"});
    let rows = json!({"values": [["=1+1", 2.5], [true, null]]});
    let titled = json!({"properties": {"title": "Plan"}});
    let rename = json!({"properties": {"sheetId": 0, "title": "Old"}, "fields": "title"});
    let arrange = json!({"requests": [{"addSheet": titled}, {"updateSheetProperties": rename}]});
    let range = json!({"sheetId": 0, "dimension": "ROWS", "startIndex": 1, "endIndex": 3});
    let delete = json!({"requests": [{"deleteDimension": {"range": range}}, {"deleteSheet": {"sheetId": 7}}]});
    #[rustfmt::skip]
    let cases = [
        ("create_spreadsheet", json!({"body": titled}), "POST /spreadsheets"),
        ("get_spreadsheet", json!({"path": id}), "GET /spreadsheets/s1"),
        ("read_cells", json!({"path": path}), "GET /spreadsheets/s1/values/%27Q1%2FQ2%27%21A1%3AB2"),
        ("write_cells", json!({"path": path, "query": raw, "body": rows}),
            "PUT /spreadsheets/s1/values/%27Q1%2FQ2%27%21A1%3AB2 valueInputOption=RAW"),
        ("append_rows", json!({"path": path, "query": raw, "body": rows}),
            "POST /spreadsheets/s1/values/%27Q1%2FQ2%27%21A1%3AB2:append insertDataOption=INSERT_ROWS&valueInputOption=RAW"),
        ("clear_cells", json!({"path": path}), "POST /spreadsheets/s1/values/%27Q1%2FQ2%27%21A1%3AB2:clear"),
        ("add_or_rename_sheets", json!({"path": id, "body": arrange}), "POST /spreadsheets/s1:batchUpdate"),
        ("delete_rows_or_sheets", json!({"path": id, "body": delete}), "POST /spreadsheets/s1:batchUpdate"),
    ];
    let wire = Wire::of("google-sheets-api").await;
    wire.assert_all("https://sheets.googleapis.com/v4", &[], &cases).await;

    wire.assert_refuses("add_or_rename_sheets", json!({"path": id, "body": delete}), "delete")
        .await;
    wire.assert_refuses("write_cells", json!({"path": path, "body": rows}), "query").await;
}

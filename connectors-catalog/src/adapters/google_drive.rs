//! Drive takes a file's content as one part of an upload, beside its metadata.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use connectors_core::{Definition, Result};
use connectors_openapi::{Hook, OpenApi};
use mime::Mime;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::shape::{from_base64, invalid, map_body, with_body};

pub(super) fn hooks(api: OpenApi) -> OpenApi {
    api.hook("create_file", Upload { is_new: true })
        .hook("replace_content", Upload { is_new: false })
}

#[derive(Debug)]
struct Upload {
    is_new: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    name: Option<String>,
    folder_id: Option<String>,
    convert_to: Option<String>,
    content_type: String,
    text: Option<String>,
    base64: Option<String>,
}

impl Hook for Upload {
    fn describe(&self, definition: Definition) -> Definition {
        let string = |about: &str| json!({"type": "string", "description": about});
        let mut fields = vec![
            ("contentType", string("Such as text/plain, text/markdown or text/csv.")),
            ("text", string("The content.")),
            ("base64", string("The content in place of `text`, if it is not text.")),
        ];
        let mut required = vec!["contentType"];
        if self.is_new {
            let convert_to = json!({
                "type": "string",
                "enum": ["document", "spreadsheet"],
                "description": "Makes a Google document of text or Markdown, or a spreadsheet of CSV.",
            });
            fields.extend([
                ("name", json!({"type": "string"})),
                ("folderId", string("My Drive if left out.")),
                ("convertTo", convert_to),
            ]);
            required.push("name");
        }
        with_body(definition, Value::from_iter(fields), &required)
    }

    fn encode(&self, arguments: Map<String, Value>) -> Result<Map<String, Value>> {
        map_body(arguments, |file: File| {
            let media_type = file.content_type.parse::<Mime>().ok();
            let media_type = media_type
                .filter(|it| it.essence_str() == it.as_ref() && !it.as_ref().contains('*'))
                .ok_or_else(|| {
                    invalid("body.contentType", "must be a bare type, such as text/csv")
                })?;
            let bytes = match (file.text, file.base64) {
                (Some(text), None) => text.into_bytes(),
                (None, Some(data)) => {
                    from_base64(&data).ok_or_else(|| invalid("body.base64", "is not base64"))?
                }
                _ => return Err(invalid("body", "needs exactly one of `text` and `base64`")),
            };
            let native = file.convert_to.map(|it| format!("application/vnd.google-apps.{it}"));
            let metadata = [
                file.name.map(|name| ("name", json!(name))),
                file.folder_id.map(|id| ("parents", json!([id]))),
                native.map(|native| ("mimeType", json!(native))),
            ];
            Ok(json!({
                "metadata": Value::from_iter(metadata.into_iter().flatten()),
                "media": format!("data:{media_type};base64,{}", STANDARD.encode(bytes)),
            }))
        })
    }
}

//! Outlook takes and gives mail as plain JSON, so only attachments need a hook.

use connectors_openapi::OpenApi;

use super::shape::Attachment;

pub(super) fn hooks(api: OpenApi) -> OpenApi {
    api.hook("read_attachment", Attachment("contentBytes"))
}

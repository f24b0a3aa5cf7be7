//! Gmail takes a mail as MIME in base64, and gives one as a tree of base64 parts.

mod html;
mod read;
mod write;

use connectors_openapi::OpenApi;

use self::read::Read;
use self::write::Write;
use super::shape::Attachment;

pub(super) fn hooks(api: OpenApi) -> OpenApi {
    api.hook("send_message", Write::Message)
        .hook("reply_to_message", Write::Reply)
        .hook("create_draft", Write::Draft)
        .hook("replace_draft", Write::Draft)
        .hook("send_draft", Write::SentDraft)
        .hook("read_message", Read::Message)
        .hook("read_thread", Read::Thread)
        .hook("read_draft", Read::Draft)
        .hook("read_attachment", Attachment("data"))
}

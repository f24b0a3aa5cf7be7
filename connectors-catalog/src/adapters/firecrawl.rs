//! Firecrawl may say `"success": false` in a reply of 200.

use connectors_openapi::OpenApi;

use super::envelope::Envelope;

const WITH_SUCCESS_FLAG: &[&str] = &[
    "extract",
    "get_batch",
    "get_crawl",
    "get_credits",
    "map",
    "scrape",
    "search",
    "start_batch",
    "start_crawl",
];

pub(super) fn hooks(api: OpenApi) -> OpenApi {
    Envelope::SUCCESS_FLAG.around(api, WITH_SUCCESS_FLAG)
}

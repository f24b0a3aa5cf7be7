//! Cloudflare's replies have their own `success`. A change that it denies must not pass for done.

use connectors_openapi::OpenApi;

use super::envelope::Envelope;

const CHANGES: &[&str] = &[
    "create_dns_record",
    "delete_dns_record",
    "delete_kv_keys",
    "purge_cache",
    "purge_whole_cache",
    "put_kv_values",
    "run_d1_sql",
    "update_dns_record",
    "update_zone_setting",
];

pub(super) fn hooks(api: OpenApi) -> OpenApi {
    Envelope::SUCCESS_FLAG.around(api, CHANGES)
}

//! The first-party adapters. Each is a folder in `adapters/`, and a module here if it has hooks.

mod apify;
mod cloudflare;
mod envelope;
mod firecrawl;
mod gmail;
mod google_docs;
mod google_drive;
mod outlook;
mod poyo;
mod shape;

use connectors_core::Result;
use connectors_openapi::OpenApi;

use crate::Entry;

/// `adapter!("folder")`, or `adapter!("folder", module::hooks)`.
macro_rules! adapter {
    ($folder:literal) => {
        adapter!($folder, |api| api)
    };
    ($folder:literal, $hooks:expr) => {
        (
            include_str!(concat!("../../adapters/", $folder, "/preset.yaml")),
            include_str!(concat!("../../adapters/", $folder, "/openapi.yaml")),
            $hooks,
        )
    };
}

type Hooks = fn(OpenApi) -> OpenApi;

const ADAPTERS: &[(&str, &str, Hooks)] = &[
    // One line for each, by name.
    adapter!("airtable-api"),
    adapter!("apify-api", apify::hooks),
    adapter!("cloudflare-api", cloudflare::hooks),
    adapter!("firecrawl-api", firecrawl::hooks),
    adapter!("gmail-api", gmail::hooks),
    adapter!("google-calendar-api"),
    adapter!("google-docs-api", google_docs::hooks),
    adapter!("google-drive-api", google_drive::hooks),
    adapter!("google-sheets-api"),
    adapter!("notion-api"),
    adapter!("outlook-mail-api", outlook::hooks),
    adapter!("poyo-api", poyo::hooks),
    adapter!("tavily-api"),
];

pub(crate) fn all() -> Result<Vec<Entry>> {
    let read = |(preset, document, hooks): &(&str, &str, Hooks)| {
        Entry::parse_adapter(preset, document, hooks(OpenApi::default()))
    };
    ADAPTERS.iter().map(read).collect()
}

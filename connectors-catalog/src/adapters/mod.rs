//! The first-party adapters. Each is a folder in `adapters/`, and a module here if it has hooks.

use connectors_core::Result;
use connectors_openapi::OpenApi;

use crate::Entry;

/// `adapter!("folder")`, or `adapter!("folder", module::hooks)`.
#[allow(unused_macros)]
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
];

pub(crate) fn all() -> Result<Vec<Entry>> {
    let read = |(preset, document, hooks): &(&str, &str, Hooks)| {
        Entry::parse_adapter(preset, document, hooks(OpenApi::default()))
    };
    ADAPTERS.iter().map(read).collect()
}

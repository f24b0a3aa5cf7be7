//! Presets for known services, so that connecting one takes its name and a sign-in.
//!
//! ```
//! use connectors_catalog::{Catalog, Preset, Query};
//! use connectors_core::Hub;
//!
//! let catalog = Catalog::default();
//! assert_eq!(catalog.search(&Query::new("linear")).entries[0].slug, "linear");
//!
//! let hub = Hub::builder()
//!     .add("issues", Preset::new("linear"))
//!     .add("data", Preset::new("supabase").param("read_only", true))
//!     .build()?;
//! # Ok::<(), connectors_core::Error>(())
//! ```

mod adapters;
mod auth;
mod built_in;
mod catalog;
mod composio;
mod entry;
mod factory;
mod import;
mod param;
mod preset;
mod registry;
mod search;
mod template;

pub use auth::{AuthChoices, Badge, Key, KeyPlace, KeyWarning};
pub use catalog::Catalog;
pub use composio::{Composio, Toolkit, ToolkitInfo, ToolkitPage, Toolkits};
pub use entry::{Entry, Form, Verification};
pub use import::{Import, Note};
pub use param::{Param, ParamType};
pub use preset::Preset;
pub use registry::{Installation, Registry, RegistryPage, RegistryServer, Setting};
pub use search::{Page, Query};

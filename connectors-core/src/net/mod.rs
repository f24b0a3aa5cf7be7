//! The URL guard, and the one HTTP client that every connector uses.
//!
//! By default a connection reaches only public addresses, and only over TLS. [`Network`] holds the
//! operator's exceptions. [`Http`] applies the guard to every request and redirect, and attaches
//! the credential. A host can replace the [`Resolver`] and the [`HttpTransport`] beneath it.
//! [`Sockets`] applies the same guard for a database driver.

mod address;
mod certificates;
mod client;
mod config;
mod database_url;
mod default_transport;
mod guard;
mod hop;
#[cfg(feature = "postgres")]
pub mod postgres;
mod redirects;
mod resolver;
mod response;
mod sockets;
mod target;
#[cfg(test)]
mod tests;
mod transport;

pub use address::{AddressClass, classify};
pub use certificates::Certificates;
pub use client::Http;
pub(crate) use client::Net;
pub use config::{ClientCertificate, Network, Proxy};
pub use database_url::DatabaseUrl;
pub(crate) use guard::Owner;
pub use guard::{Pool, Route};
pub use redirects::Redirects;
pub use resolver::{Resolver, SystemResolver};
pub use response::Response;
pub use sockets::{Destination, Endpoint, Sockets};
pub use transport::{Body, HttpTransport};

//! The database connector on real servers.

#[macro_use]
#[path = "../../../connectors-db/tests/it/suite/mod.rs"]
mod suite;

#[cfg(feature = "mysql")]
mod mysql;
#[cfg(feature = "postgres")]
mod postgres;

//! Ready stores: SQLite for one machine, and PostgreSQL for many replicas.
//!
//! Each is a feature, `sqlite` or `postgres`. Give one to the hub's builder, with a keyring.

#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "sqlite")]
mod sqlite;
#[cfg(any(feature = "postgres", feature = "sqlite"))]
mod table;

#[cfg(feature = "postgres")]
pub use postgres::PostgresStore;
#[cfg(feature = "sqlite")]
pub use sqlite::SqliteStore;

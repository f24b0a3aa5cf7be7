//! Ready stores: SQLite for one machine, and PostgreSQL for many replicas.

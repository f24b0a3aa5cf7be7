//! Where the program keeps what outlasts a run: `--store`.

use std::env;
use std::path::PathBuf;

use connectors::HubBuilder;
use connectors::store::{Keys, PostgresStore, SqliteStore};
use etcetera::BaseStrategy as _;

use crate::key_file::KeyFile;
use crate::status::Failure;

const KEY_VARIABLE: &str = "CONNECTORS_KEY";

/// An open store, with the keys that seal it.
pub(crate) enum State {
    Memory,
    Sqlite(SqliteStore, Keys),
    SqliteWithKeyFile(SqliteStore, KeyFile),
    Postgres(PostgresStore, Keys),
}

impl State {
    /// The option is read here and not by clap, whose refusal would print a URL with its password.
    pub(crate) async fn open(option: Option<&str>) -> Result<Self, Failure> {
        match option.map(|text| (text, text.split_once(':'))) {
            None => Self::sqlite(default_file()?).await,
            Some(("memory", _)) => Ok(Self::Memory),
            Some((_, Some(("sqlite", path)))) if !path.is_empty() => {
                Self::sqlite(path.strip_prefix("//").unwrap_or(path).into()).await
            }
            Some((url, Some(("postgres" | "postgresql", _)))) => {
                let keys = given_keys()?.ok_or_else(|| {
                    Failure::usage(format!(
                        "a PostgreSQL store needs its sealing key in {KEY_VARIABLE}; \
                        `openssl rand -base64 32` makes one"
                    ))
                })?;
                let store = PostgresStore::connect(url).await.map_err(Failure::of_setup)?;
                Ok(Self::Postgres(store, keys))
            }
            Some(_) => Err(Failure::usage("--store is `memory`, `sqlite:PATH` or `postgres://..`")),
        }
    }

    async fn sqlite(path: PathBuf) -> Result<Self, Failure> {
        let (keys, store) = (given_keys()?, SqliteStore::open(&path).await?);
        if let Some(keys) = keys {
            return Ok(Self::Sqlite(store, keys));
        }
        let file = KeyFile::beside(&path);
        if !file.exists() {
            // Asked again, since another run may have made both the key and a record just now.
            if !store.tenants().await?.is_empty() && !file.exists() {
                return Err(Failure::usage(format!(
                    "the store {} has records, but no key: set {KEY_VARIABLE}, put {file} back, \
                    or delete the store to start afresh",
                    path.display()
                )));
            }
            file.create()?;
        }
        file.check().map_err(Failure::usage)?;
        Ok(Self::SqliteWithKeyFile(store, file))
    }

    pub(crate) fn apply(&self, hub: HubBuilder) -> HubBuilder {
        match self {
            Self::Memory => hub,
            Self::Sqlite(store, keys) => hub.store(store.clone()).keyring(keys.clone()),
            Self::SqliteWithKeyFile(store, file) => hub.store(store.clone()).keyring(file.clone()),
            Self::Postgres(store, keys) => hub.store(store.clone()).keyring(keys.clone()),
        }
    }

    pub(crate) async fn tenants(&self) -> connectors::Result<Vec<String>> {
        match self {
            Self::Memory => Ok(Vec::new()),
            Self::Sqlite(store, _) | Self::SqliteWithKeyFile(store, _) => store.tenants().await,
            Self::Postgres(store, _) => store.tenants().await,
        }
    }
}

fn given_keys() -> Result<Option<Keys>, Failure> {
    let keys = env::var_os(KEY_VARIABLE).map(|text| text.to_string_lossy().parse::<Keys>());
    keys.transpose().map_err(|error| Failure::usage(format!("{KEY_VARIABLE}: {error}")))
}

fn default_file() -> Result<PathBuf, Failure> {
    let folders = etcetera::choose_base_strategy()
        .map_err(|_| Failure::usage("this user has no home folder; name a store with --store"))?;
    Ok(folders.data_dir().join("connectors").join("store.db"))
}

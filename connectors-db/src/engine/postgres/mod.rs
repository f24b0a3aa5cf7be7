//! PostgreSQL, and the engines that speak its protocol: Citus and CockroachDB.
//!
//! Nothing is prepared by name and no setting outlasts its transaction, so a pooler can stand between.

mod catalog;
mod connect;
mod dialect;
mod errors;
mod socket;
mod transaction;
mod types;
mod values;

use std::sync::Arc;

use connectors_core::{Context, Inspection, Result, async_trait};

use self::connect::Dialler;
use self::transaction::Work;
use super::pool::{DEFAULT_SIZE, Pool};
use super::{Engine, Mode, Transaction};
use crate::Catalog;

#[derive(Debug)]
pub(super) struct Postgres(Arc<Pool<Dialler>>);

impl Postgres {
    pub(super) fn new(url: &str) -> Result<Self> {
        let dialler =
            Dialler::new(url).map_err(|it| it.map_message(|why| format!("url: {why}")))?;
        let size = dialler.target.pool_size.unwrap_or(DEFAULT_SIZE);
        Ok(Self(Pool::new(dialler, size)))
    }
}

#[async_trait]
impl Engine for Postgres {
    fn inspect(&self) -> Inspection {
        self.0.driver.inspect()
    }

    async fn catalog(&self, cx: &Context) -> Result<Catalog> {
        let work = Work::new(self.0.get(cx).await?, cx, Mode::Snapshot).for_discovery();
        catalog::read(work, self.0.driver.target.schema.clone()).await
    }

    async fn begin(&self, cx: &Context, mode: Mode) -> Result<Box<dyn Transaction>> {
        Ok(Box::new(Work::new(self.0.get(cx).await?, cx, mode)))
    }
}

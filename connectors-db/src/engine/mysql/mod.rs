//! MySQL and MariaDB.

mod address;
mod catalog;
mod connect;
mod dialect;
mod errors;
mod transaction;
mod values;

use std::sync::Arc;

use connectors_core::{Context, ErrorKind, Inspection, Limits, Result, async_trait};

use self::address::Address;
use self::transaction::Work;
use super::pool::{Lease, Pool};
use super::{Engine, Mode, Transaction};
use crate::Catalog;

#[derive(Debug)]
pub(super) struct MySql {
    pool: Arc<Pool<Address>>,
}

impl MySql {
    pub(super) fn new(url: &str) -> Result<Self> {
        let address = Address::parse(url)?;
        let size = address.pool_size;
        Ok(Self { pool: Pool::new(address, size) })
    }

    async fn lease(&self, cx: &Context) -> Result<Lease<Address>> {
        loop {
            let lease = self.pool.get(cx).await?;
            if lease.suits(cx.limits()) {
                return Ok(lease);
            }
        }
    }
}

#[async_trait]
impl Engine for MySql {
    fn inspect(&self) -> Inspection {
        self.pool.driver.inspect()
    }

    async fn catalog(&self, cx: &Context) -> Result<Catalog> {
        let (lease, limits) = (self.lease(cx).await?, cx.limits());
        let (timeout, max_bytes) = (limits.startup_timeout(), limits.max_source_bytes);
        let mut work = Work::new(lease, cx, Mode::Snapshot, timeout, max_bytes);
        catalog::read(&mut work).await.map_err(|error| match error.kind() {
            ErrorKind::LimitExceeded => {
                Limits::exceeded("the catalog", "max_source_bytes", max_bytes)
            }
            _ => error,
        })
    }

    async fn begin(&self, cx: &Context, mode: Mode) -> Result<Box<dyn Transaction>> {
        let (lease, limits) = (self.lease(cx).await?, cx.limits());
        Ok(Box::new(Work::new(lease, cx, mode, limits.timeout(), limits.max_message_bytes)))
    }
}

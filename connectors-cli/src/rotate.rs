//! `connectors rotate-key`

use connectors::Hub;
use serde_json::json;

use crate::args::Options;
use crate::state::State;
use crate::status::{Failure, Status};
use crate::terminal::{self, one_line};

pub(crate) async fn run(options: &Options) -> Result<Status, Failure> {
    let state = State::open(options.store.as_deref()).await?;
    let rotation = match &state {
        State::Memory => return Err(Failure::usage("the store `memory` has no key to rotate")),
        State::SqliteWithKeyFile(_, file) => Some(file.rotate()?),
        State::Sqlite(..) | State::Postgres(..) => None,
    };
    let hub = state.apply(Hub::builder()).build()?;
    let (mut count, mut is_whole) = (0, true);
    for tenant in state.tenants().await? {
        match hub.reseal(&tenant).await {
            Ok(resealed) => count += resealed,
            Err(error) => {
                terminal::note(one_line(&format!("tenant `{tenant}`: {error}")));
                is_whole = false;
            }
        }
    }
    if !is_whole {
        return Err(Failure::failed("some records are not under the new key; keep the old keys"));
    }
    match rotation {
        Some(rotation) => rotation.finish()?,
        None => terminal::note("every record is under the first key of CONNECTORS_KEY"),
    }
    options.print(&json!({"resealed": count}), &format!("records resealed: {count}")).await?;
    Ok(Status::Done)
}

//! `connectors sdk`

use connectors::Hub;
use connectors::openapi::typescript_sdk;

use crate::args::Options;
use crate::status::{Failure, Status};

pub(crate) async fn run(hub: &Hub, options: &Options, slug: &str) -> Result<Status, Failure> {
    let view = hub.view(&options.caller(), slug).await?;
    if connectors::openapi::summary(&view).is_err() {
        return Err(Failure::usage(format!(
            "`{slug}` is not an `openapi` connection, so it has no SDK"
        )));
    }
    // Off this thread, which has to go on hearing signals.
    let code = connectors::blocking(move || typescript_sdk(&view)).await?;
    options.print(&serde_json::json!({"typescript": code}), &code).await?;
    Ok(Status::Done)
}

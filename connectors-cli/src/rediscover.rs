//! `connectors rediscover`

use connectors::Hub;

use crate::args::{Options, RediscoverArgs};
use crate::status::{Failure, Status};
use crate::terminal::{self, one_line};

pub(crate) async fn run(
    hub: &Hub,
    options: &Options,
    RediscoverArgs { slug, dry_run, unpin }: &RediscoverArgs,
) -> Result<Status, Failure> {
    let caller = options.caller();
    let mut changes = match dry_run {
        true => hub.preview(&caller, slug).await?.changes,
        false => hub.rediscover(&caller, slug).await?,
    };
    for operation in unpin {
        hub.accept_unpinned(&caller, slug, operation).await?;
        changes.unpinned.remove(operation);
    }
    options.print(&changes, &one_line(&changes.to_string())).await?;
    if *dry_run || changes.unpinned.is_empty() {
        return Ok(Status::Done);
    }
    terminal::note(
        "what lost a fixed pin stays hidden; correct the pin, or pass --unpin OPERATION",
    );
    Ok(Status::Waiting)
}

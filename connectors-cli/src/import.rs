//! `connectors import`, and other clients' files as `--config`.

use std::path::Path;

use connectors::Config;
use connectors::catalog::Import;

use crate::status::{Failure, Status};
use crate::{setup, terminal};

pub(crate) async fn run(file: &Path) -> Result<Status, Failure> {
    let import = Import::read(file).map_err(Failure::usage)?;
    report(&import);
    terminal::print(&import.to_json()).await?;
    Ok(Status::Done)
}

/// A config file of ours, or of another client.
pub(crate) fn config(file: &Path) -> connectors::Result<Config> {
    let factories = setup::factories();
    Config::load(file, &factories).or_else(|as_ours| {
        let mut import = Import::read(file).or(Err(as_ours))?;
        import.load(&factories).inspect(|_| report(&import))
    })
}

fn report(import: &Import) {
    import.notes().iter().for_each(|note| terminal::note(format_args!("note: {note}")));
}

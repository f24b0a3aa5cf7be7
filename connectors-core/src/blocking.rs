//! Work that takes too long for an async thread.

use crate::{Error, ErrorKind, Result};

/// Runs `work`, such as parsing a large source, on tokio's blocking threads.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let stopped = |cause| Error::caused_by(ErrorKind::Unavailable, "the work was stopped", &cause);
    tokio::task::spawn_blocking(work).await.map_err(stopped)?
}

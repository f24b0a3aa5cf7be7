//! What every suite needs.

mod client;
mod listener;

use std::env;
use std::path::Path;
use std::time::Duration;

use tokio::time::{sleep, timeout};

pub(crate) use self::client::{Client, assert_fails, done};
pub(crate) use self::listener::Listener;

/// How long anything may take. Only a broken test waits it out, so it suits the slowest machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(45);

/// `live_tests!([f, g] for a = 1, b = 2)` makes the ignored tests `a::f`, which runs `f(1)`, and so on.
macro_rules! live_tests {
    ($tests:tt for $($variant:ident = $argument:expr),+ $(,)?) => {
        $(mod $variant {
            #[allow(unused_imports, reason = "an argument may name nothing")]
            use super::*;
            $crate::support::live_tests!(@each $argument, $tests);
        })+
    };
    (@each $argument:expr, [$($test:ident),+ $(,)?]) => {
        $(#[tokio::test]
        #[ignore = "needs scripts/test-live"]
        async fn $test() {
            super::$test($argument).await;
        })+
    };
}
pub(crate) use live_tests;

/// A file under the folder that a suite's script exported as `variable`.
pub(crate) fn installed(variable: &str, file: &str) -> String {
    let folder = env::var(variable)
        .unwrap_or_else(|_| panic!("{variable} is not set; run this through scripts/test-live"));
    let path = format!("{folder}/{file}");
    assert!(Path::new(&path).exists(), "{path} is missing");
    path
}

/// A file in `tests/peers`.
pub(crate) fn peer(file: &str) -> String {
    format!("{}/tests/peers/{file}", env!("CARGO_MANIFEST_DIR"))
}

/// Fails the test if `work` hangs.
pub(crate) async fn in_time<T>(what: &str, work: impl Future<Output = T>) -> T {
    timeout(PATIENCE, work).await.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

/// Asks until `probe` has an answer.
pub(crate) async fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let poll = async {
        loop {
            match probe() {
                Some(answer) => break answer,
                None => sleep(Duration::from_millis(50)).await,
            }
        }
    };
    in_time(what, poll).await
}

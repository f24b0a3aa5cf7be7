//! The example host in Chromium. The steps and their checks are in `tests/peers/browser/tours.mjs`.

use tokio::process::Command;

use crate::support::{installed, live_tests, peer};

live_tests!([passes] for
    from_an_empty_list_through_oauth_to_an_approved_call = "approval",
    a_call_waits_for_a_new_sign_in = "expiry",
    the_samples_need_no_other_program = "samples",
    forged_requests_are_refused = "forgery",
);

/// Each step of a tour has a deadline of its own.
async fn passes(tour: &str) {
    let output = Command::new(installed("LIVE_BROWSER_NODE", "bin/node"))
        .args([&peer("browser/run.mjs"), &installed("LIVE_BROWSER_HOST", "host"), tour])
        .output()
        .await
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

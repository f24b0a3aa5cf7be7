//! The required client scenarios of the official MCP conformance suite.
//!
//! Each test starts the suite, which starts this binary again with the same test as its client.

mod client;

use std::collections::BTreeSet;
use std::{env, fs};

use serde_json::Value;
use tokio::process::Command;

use crate::support::{in_time, installed, peer};

/// One test for each `name: "scenario" => how many different checks pass`, and one that none is missing.
macro_rules! scenarios {
    ($module:ident for $revision:literal { $($test:ident: $scenario:literal => $checks:literal,)+ }) => {
        mod $module {
            $(#[tokio::test]
            #[ignore = "needs scripts/test-live"]
            async fn $test() {
                let test = concat!("conformance::", stringify!($module), "::", stringify!($test));
                super::run(test, $revision, $scenario, $checks).await;
            })+

            #[test]
            #[ignore = "needs scripts/test-live"]
            fn these_are_the_required_scenarios() {
                assert_eq!(super::required($revision), [$($scenario),+]);
            }
        }
    };
}

scenarios!(v2025_11_25 for "2025-11-25" {
    initialize: "initialize" => 1,
    tools_call: "tools_call" => 2,
    elicitation_sep1034_client_defaults: "elicitation-sep1034-client-defaults" => 5,
    sse_retry: "sse-retry" => 3,
    auth_metadata_default: "auth/metadata-default" => 15,
    auth_metadata_var1: "auth/metadata-var1" => 15,
    auth_metadata_var2: "auth/metadata-var2" => 15,
    auth_metadata_var3: "auth/metadata-var3" => 15,
    auth_basic_cimd: "auth/basic-cimd" => 10,
    auth_scope_from_www_authenticate: "auth/scope-from-www-authenticate" => 11,
    auth_scope_from_scopes_supported: "auth/scope-from-scopes-supported" => 11,
    auth_scope_omitted_when_undefined: "auth/scope-omitted-when-undefined" => 11,
    auth_scope_step_up: "auth/scope-step-up" => 12,
    auth_scope_retry_limit: "auth/scope-retry-limit" => 10,
    auth_token_endpoint_auth_basic: "auth/token-endpoint-auth-basic" => 16,
    auth_token_endpoint_auth_post: "auth/token-endpoint-auth-post" => 16,
    auth_token_endpoint_auth_none: "auth/token-endpoint-auth-none" => 16,
    auth_pre_registration: "auth/pre-registration" => 10,
});

scenarios!(v2026_07_28 for "2026-07-28" {
    tools_call: "tools_call" => 2,
    request_metadata: "request-metadata" => 6,
    auth_metadata_default: "auth/metadata-default" => 16,
    auth_metadata_var1: "auth/metadata-var1" => 16,
    auth_metadata_var2: "auth/metadata-var2" => 16,
    auth_metadata_var3: "auth/metadata-var3" => 16,
    auth_basic_cimd: "auth/basic-cimd" => 10,
    auth_scope_from_www_authenticate: "auth/scope-from-www-authenticate" => 12,
    auth_scope_from_scopes_supported: "auth/scope-from-scopes-supported" => 12,
    auth_scope_omitted_when_undefined: "auth/scope-omitted-when-undefined" => 12,
    auth_scope_step_up: "auth/scope-step-up" => 14,
    auth_scope_retry_limit: "auth/scope-retry-limit" => 11,
    auth_token_endpoint_auth_basic: "auth/token-endpoint-auth-basic" => 17,
    auth_token_endpoint_auth_post: "auth/token-endpoint-auth-post" => 17,
    auth_token_endpoint_auth_none: "auth/token-endpoint-auth-none" => 17,
    auth_pre_registration: "auth/pre-registration" => 10,
    auth_resource_mismatch: "auth/resource-mismatch" => 2,
    auth_offline_access_scope: "auth/offline-access-scope" => 13,
    auth_offline_access_not_supported: "auth/offline-access-not-supported" => 12,
    auth_authorization_server_migration: "auth/authorization-server-migration" => 14,
    auth_iss_supported: "auth/iss-supported" => 12,
    auth_iss_not_advertised: "auth/iss-not-advertised" => 12,
    auth_iss_supported_missing: "auth/iss-supported-missing" => 8,
    auth_iss_wrong_issuer: "auth/iss-wrong-issuer" => 8,
    auth_iss_unexpected: "auth/iss-unexpected" => 8,
    auth_iss_normalized: "auth/iss-normalized" => 8,
    auth_metadata_issuer_mismatch: "auth/metadata-issuer-mismatch" => 3,
    sep_2322_client_request_state: "sep-2322-client-request-state" => 5,
    http_standard_headers: "http-standard-headers" => 3,
    http_custom_headers: "http-custom-headers" => 18,
    http_invalid_tool_headers: "http-invalid-tool-headers" => 12,
    json_schema_ref_no_deref: "json-schema-ref-no-deref" => 1,
});

fn suite(file: &str) -> String {
    installed("LIVE_CONFORMANCE", &format!("node_modules/@modelcontextprotocol/conformance/{file}"))
}

/// The client scenarios that the suite requires for a revision.
fn required(revision: &str) -> Vec<String> {
    let lists = fs::read_to_string(suite(&format!("requirements/{revision}.yaml"))).unwrap();
    let list = lists.lines().skip_while(|line| *line != "client:").skip(1);
    list.map_while(|line| line.strip_prefix("  - ")).map(str::to_owned).collect()
}

async fn run(test: &str, revision: &str, scenario: &str, expected: usize) {
    if env::var("MCP_CONFORMANCE_SCENARIO").is_ok() {
        // The suite adds the URL to the command, where the test harness takes it for one more filter.
        let url = env::args().next_back().unwrap();
        let context = env::var("MCP_CONFORMANCE_CONTEXT").unwrap_or_else(|_| "null".into());
        let context = serde_json::from_str(&context).unwrap();
        return client::run(scenario, revision, &url, &context).await.unwrap();
    }
    let suite = Command::new(installed("LIVE_CONFORMANCE_NODE", "bin/node"))
        .args(["--require", &peer("loopback.cjs"), &suite("dist/index.js"), "client", "--verbose"])
        .args(["--scenario", scenario, "--spec-version", revision])
        .args(["--command", &format!("\"$CLIENT\" --ignored --nocapture --exact {test}")])
        .env("CLIENT", env::current_exe().unwrap())
        .kill_on_drop(true)
        .output();
    let ran = in_time(scenario, suite).await.unwrap();
    let log = String::from_utf8_lossy(&ran.stderr);
    assert!(ran.status.success() && log.contains("OVERALL: PASSED"), "{log}");

    // A client that does nothing passes some scenarios, so the checks are counted too.
    let checks: Vec<Value> = serde_json::from_slice(&ran.stdout).unwrap();
    let passed = checks.iter().filter(|check| check["status"] == "SUCCESS");
    let passed: BTreeSet<_> = passed.map(|it| (it["id"].as_str(), it["name"].as_str())).collect();
    assert_eq!(passed.len(), expected, "{passed:?}\n{log}");
}

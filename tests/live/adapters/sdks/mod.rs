//! Adapters compared with what their vendors' SDKs send.
//!
//! The programs in `tests/peers/sdks` call a recorder on loopback. Each of their requests becomes a
//! tool call, which has to send the same, and together they have to use all that the tools offer.

mod recorder;
mod replay;

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};
use tokio::process::Command;

use self::recorder::Recorder;
use super::spec::assert_agrees;
use crate::support::{installed, peer};

#[derive(Default)]
struct Sdk {
    /// Of the program, and of the adapter before `-api`.
    name: &'static str,
    /// The URL that the SDK calls by default, and the file that says so.
    home: (&'static str, &'static str),
    /// A Python program, for calls that the SDK lacks.
    helper: Option<&'static str>,
    /// Optional fields that the SDK adds by itself.
    extras: &'static [&'static str],
    /// What our tools offer that the SDK cannot be made to send.
    unconfirmed: &'static [&'static str],
}

impl Sdk {
    async fn assert_agrees(self) {
        let (home, file) = self.home;
        assert!(fs::read_to_string(installed("VENDOR_SDKS", file)).unwrap().contains(home));
        let recorder = Recorder::default();
        let (url, server) = recorder.serve_as(home).await;

        let folder = tempfile::tempdir().unwrap();
        symlink(installed("VENDOR_SDKS", ""), folder.path().join("node_modules")).unwrap();
        let (source, program) = (format!("{}.mts", self.name), format!("{}.mjs", self.name));
        for file in ["calls.mts", &source] {
            fs::copy(peer(&format!("sdks/{file}")), folder.path().join(file)).unwrap();
        }
        let run = async |program: &str, arguments: &[&str]| {
            let mut command = Command::new(program);
            // Without the rest of the environment, no proxy or setting sends an SDK elsewhere.
            command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
            let output = command.current_dir(&folder).args(arguments).output().await.unwrap();
            let said = [output.stdout, output.stderr].concat();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&said));
        };
        let tsc = installed("VENDOR_TYPESCRIPT", "typescript/bin/tsc");
        run("node", &[&tsc, "--strict", "--skipLibCheck", "--module", "nodenext", &source]).await;
        run("node", &[&program, &url]).await;
        if let Some(helper) = self.helper {
            let python = installed("VENDOR_PYTHON", "bin/python");
            run(&python, &[&peer(&format!("sdks/{helper}")), &url]).await;
        }
        server.abort();

        let slug = format!("{}-api", self.name);
        assert_eq!(replay::faults(&slug, recorder.take(), self.extras).await, self.unconfirmed);
    }
}

/// Airtable's own SDK has only records. Schemas, comments and upserts rest on the community's.
#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn airtable() {
    let sdk = Sdk {
        name: "airtable",
        home: ("https://api.airtable.com", "airtable/lib/airtable.js"),
        helper: Some("airtable_schema.py"),
        extras: &["include", "method", "returnFieldsByFieldId"],
        ..Sdk::default()
    };
    sdk.assert_agrees().await;
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn apify() {
    let home = ("https://api.apify.com", "apify-client/dist/apify_client.js");
    Sdk { name: "apify", home, extras: &["attachment"], ..Sdk::default() }.assert_agrees().await;
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn cloudflare() {
    let home = ("https://api.cloudflare.com/client/v4", "cloudflare/client.js");
    Sdk { name: "cloudflare", home, ..Sdk::default() }.assert_agrees().await;
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn firecrawl() {
    let sdk = Sdk {
        name: "firecrawl",
        home: ("https://api.firecrawl.dev", "@mendable/firecrawl-js/src/v2/client.ts"),
        extras: &["origin"],
        // The SDK follows `next`. The server's source, `controllers/v2/crawl-status.ts`, reads these.
        unconfirmed: &[
            "get_batch: query.limit",
            "get_batch: query.skip",
            "get_crawl: query.limit",
            "get_crawl: query.skip",
        ],
        ..Sdk::default()
    };
    sdk.assert_agrees().await;
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn notion() {
    let home = ("https://api.notion.com", "@notionhq/client/build/src/constants.js");
    Sdk { name: "notion", home, ..Sdk::default() }.assert_agrees().await;
}

#[test]
#[ignore = "needs scripts/test-live"]
fn notion_has_the_version_that_its_spec_wants_for_markdown() {
    let file = installed("VENDOR_SDKS", "@notionhq/notion-mcp-server/scripts/notion-openapi.json");
    let spec: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    let wanted = &spec["paths"]["/v1/pages/{page_id}/markdown"]["patch"]["parameters"][1];
    let catalog = connectors::catalog::Catalog::default();
    let ours = &catalog.get("notion-api").unwrap().template()["headers"];
    assert_eq!(ours[wanted["name"].as_str().unwrap()], wanted["schema"]["default"]);
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn tavily() {
    let home = ("https://api.tavily.com", "@tavily/core/dist/index.js");
    Sdk { name: "tavily", home, ..Sdk::default() }.assert_agrees().await;
}

/// Poyo publishes no package. These routes were noted by hand from its repositories,
/// `PoyoAPI/poyo-examples` and `PoyoAPI/poyo-devtools`.
#[test]
#[ignore = "needs scripts/test-live"]
fn poyo_as_its_repositories_describe_it() {
    let query = |name, kind| json!({"name": name, "in": "query", "schema": {"type": kind}});
    let submit = json!({"schema": {
        "required": ["model", "input"],
        "properties": {"model": {"type": "string"}, "input": {"type": "object"}},
    }});
    let paths = json!({
        "/api/generate/submit": {"post": {"requestBody": {"content": {"application/json": submit}}}},
        "/api/generate/status/{task_id}": {"get": {}},
        "/api/user/balance": {"get": {}},
        "/v1/catalog/models": {"get": {
            "parameters": [query("limit", "integer"), query("category", "string")],
        }},
        "/v1/catalog/models/{model}": {"get": {}},
    });
    assert_agrees(
        "poyo-api",
        &json!({"servers": [{"url": "https://api.poyo.ai"}], "paths": paths}),
    );
}

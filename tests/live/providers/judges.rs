//! Hands requests to the checker of the documented rules, and to the providers' own SDKs.

use std::collections::HashSet;
use std::fmt::Write as _;
use std::fs;

use connectors::Provider;
use serde::Serialize;
use serde_json::Value;
use tokio::process::Command;

use crate::support::{installed, peer};

/// The part of a request to a provider that we write.
#[derive(Serialize)]
pub(super) struct Request {
    pub provider: Provider,
    pub tools: Value,
    pub messages: Vec<Value>,
}

/// What a judge printed, as an error if it refused anything.
type Verdict = Result<String, String>;

/// The documented rules of all five and, for Bedrock, botocore's validator.
pub(super) async fn rules(requests: &[Request]) -> Verdict {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("requests.json");
    fs::write(&file, serde_json::to_vec(requests).unwrap()).unwrap();
    let python = installed("LIVE_PROVIDERS_PYTHON", "bin/python");
    run(Command::new(python).arg(peer("provider_rules.py")).arg(file)).await
}

/// The types of OpenAI's, Anthropic's and Google's SDKs.
pub(super) async fn types(requests: &[Request]) -> Verdict {
    let mut code = "import type OpenAI from 'openai';\n\
                    import type Anthropic from '@anthropic-ai/sdk';\n\
                    import type * as Gemini from '@google/genai';\n"
        .to_owned();
    let mut seen = HashSet::new();
    for Request { provider, tools, messages } in requests {
        let (tool, message) = match provider {
            Provider::OpenAiChat => {
                ("OpenAI.ChatCompletionTool", "OpenAI.ChatCompletionMessageParam")
            }
            Provider::OpenAiResponses => {
                ("OpenAI.Responses.Tool", "OpenAI.Responses.ResponseInputItem")
            }
            Provider::Anthropic => ("Anthropic.ToolUnion", "Anthropic.MessageParam"),
            Provider::Gemini => ("Gemini.Tool", "Gemini.Content"),
            _ => continue,
        };
        // Only as a literal is a value checked for fields that its type lacks.
        let tools = tools.as_array().unwrap().iter().map(|value| format!("{tool} = {value}"));
        for typed in tools.chain(messages.iter().map(|value| format!("{message} = {value}"))) {
            if seen.insert(typed.clone()) {
                writeln!(code, "export const v{}: {typed};", seen.len()).unwrap();
            }
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let modules = installed("LIVE_PROVIDERS_NODE", "node_modules");
    std::os::unix::fs::symlink(&modules, folder.path().join("node_modules")).unwrap();
    fs::write(folder.path().join("requests.mts"), code).unwrap();
    let mut tsc = Command::new("node");
    tsc.arg(format!("{modules}/typescript/bin/tsc")).current_dir(&folder);
    tsc.args(["--strict", "--noEmit", "--skipLibCheck", "--module", "nodenext", "requests.mts"]);
    run(&mut tsc).await
}

async fn run(command: &mut Command) -> Verdict {
    let output = command.kill_on_drop(true).output().await.unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let printed = format!("{printed:.6000}");
    if output.status.success() { Ok(printed) } else { Err(printed) }
}

//! Gives a [rig](https://docs.rs/rig-core) agent the tools of a [`Toolset`].
//!
//! ```no_run
//! use connectors_core::{Caller, Hub, Provider};
//! use rig_agent::AgentBuilder;
//! use rig_core::providers::openai::OpenAI;
//!
//! # async fn run(hub: Hub) -> Result<(), Box<dyn std::error::Error>> {
//! let toolset = hub.toolset(Caller::local()).await?;
//! let agent = AgentBuilder::new(OpenAI::from_env()?.chat("gpt-5.2"))
//!     .preamble(toolset.instructions())
//!     .dynamic_tools(connectors_rig::tools(&toolset, Provider::OpenAiChat))
//!     .build();
//! println!("{}", agent.prompt("Has order 1843 shipped?").max_turns(10).await?.output());
//! # Ok(()) }
//! ```

mod results;

use std::future::ready;
use std::sync::Arc;

use connectors_core::{FunctionDefinition, Outcome, Provider, Result, Toolset};
use rig_core::message::ToolName;
use rig_core::tool::DynamicTool;

/// The toolset as rig tools, with definitions that `provider` accepts, and within the budget.
///
/// A call that has to wait for a person is stored, and the model is told so. Use [`tools_with`]
/// to hear of it yourself.
pub fn tools(toolset: &Toolset, provider: Provider) -> Vec<DynamicTool> {
    tools_with(toolset, provider, |waiting| ready(Ok(waiting)))
}

/// [`tools`], where `on_waiting` gets each outcome that waits for an approval, a sign-in or an answer.
///
/// The model gets what it returns: the result of [`Hub::resume`](connectors_core::Hub::resume) if
/// the person answered at once, or else the same outcome.
pub fn tools_with<F>(
    toolset: &Toolset,
    provider: Provider,
    on_waiting: impl Fn(Outcome) -> F + Send + Sync + 'static,
) -> Vec<DynamicTool>
where
    F: Future<Output = Result<Outcome>> + Send + 'static,
{
    let definitions = toolset.definitions(provider);
    let shared = Arc::new((toolset.clone(), definitions.clone(), on_waiting));
    let tool =
        |FunctionDefinition { name, description, parameters, .. }: FunctionDefinition<'_>| {
            let (shared, called) = (Arc::clone(&shared), name.to_owned());
            let (name, description) = (ToolName::new(name).ok()?, description.unwrap_or_default());
            Some(DynamicTool::new(name, description, parameters.clone(), move |arguments| {
                let (shared, name) = (Arc::clone(&shared), called.clone());
                Box::pin(async move {
                    let (toolset, definitions, on_waiting) = &*shared;
                    let result = match toolset.call(definitions.call(&name, arguments)).await {
                        ended @ (Ok(Outcome::Done(_)) | Err(_)) => ended,
                        Ok(waiting) => on_waiting(waiting).await,
                    };
                    results::for_rig(definitions, result)
                })
            }))
        };
    definitions.functions().filter_map(tool).collect()
}

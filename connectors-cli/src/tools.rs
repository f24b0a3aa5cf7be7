//! `connectors tools`

use clap::builder::{PossibleValuesParser, TypedValueParser};
use connectors::{Definitions, Hub, Provider, Tool, ToolSearch};

use crate::args::Options;
use crate::problems;
use crate::status::{Failure, Status};
use crate::terminal::{self, one_line};

const LONGEST_SUMMARY: usize = 72;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// List them for this model provider; with --json, as its own `tools` value
    #[arg(long, value_parser = provider())]
    provider: Option<Provider>,
    /// Ask for the provider's strict mode
    #[arg(long, requires = "provider")]
    strict: bool,
    /// Use the provider's own deferred loading, if it has one
    #[arg(long, requires = "provider")]
    deferred: bool,
    /// List every tool, even past the budget
    #[arg(long, conflicts_with = "search")]
    all: bool,
    /// List search_tools and call_tool in place of the tools, even within the budget
    #[arg(long)]
    search: bool,
}

fn provider() -> impl TypedValueParser<Value = Provider> {
    let names = Provider::ALL.iter().map(|provider| provider.name());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Provider>())
}

pub(crate) async fn run(hub: &Hub, options: &Options, args: &Args) -> Result<Status, Failure> {
    let mut toolset = hub.toolset(options.caller()).await?;
    if args.all || args.search {
        toolset =
            toolset.with_search(if args.all { ToolSearch::Never } else { ToolSearch::Always });
    }
    let definitions = args.provider.map(|provider| {
        let format = if args.strict { provider.strict() } else { provider.into() };
        toolset.definitions(if args.deferred { format.deferred() } else { format })
    });
    let tools = match &definitions {
        Some(definitions) => {
            definitions.functions().filter_map(|function| toolset.tool(function.name)).collect()
        }
        None => toolset.offered(),
    };
    let problems = toolset.problems();
    definitions.iter().for_each(note_remarks);
    for problem in &problems {
        terminal::note(format_args!(
            "warning: {}: {}",
            problem.connection,
            problems::describe(problem)
        ));
    }
    if tools.is_empty() {
        terminal::note("there are no tools");
    }
    if let Some(definitions) = definitions.filter(|_| options.json) {
        terminal::print_json(&definitions).await?;
    } else if options.json {
        terminal::print_json(&tools).await?;
    } else if !tools.is_empty() {
        terminal::print(&table(&tools)).await?;
    }
    // A broken connection costs only its own tools, but an empty list must not pass for the truth.
    let has_failed = tools.is_empty() && problems.iter().any(problems::is_fatal);
    Ok(if has_failed { Status::Failed } else { Status::Done })
}

fn note_remarks(definitions: &Definitions) {
    for remark in definitions.set_aside() {
        terminal::note(format_args!("warning: set aside: {}", one_line(&remark.to_string())));
    }
    for remark in definitions.not_strict() {
        terminal::note(format_args!("not strict: {}", one_line(&remark.to_string())));
    }
}

fn table(tools: &[&Tool]) -> String {
    let heading = ["TOOL", "RISK", "DESCRIPTION"].map(String::from);
    let rows = tools.iter().map(|tool| [tool.name.clone(), tool.risk.to_string(), summary(tool)]);
    let rows: Vec<_> = std::iter::once(heading).chain(rows).collect();
    let (names, risks) = rows.iter().fold((0, 0), |(names, risks), [name, risk, _]| {
        (name.len().max(names), risk.len().max(risks))
    });
    let lines = rows.iter().map(|[name, risk, summary]| {
        format!("{name:names$}  {risk:risks$}  {summary}").trim_end().to_owned()
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn summary(tool: &Tool) -> String {
    let text = tool.description.as_deref().or(tool.title.as_deref()).unwrap_or_default();
    let line = one_line(text.trim_start().lines().next().unwrap_or_default());
    let cut = if line.chars().count() > LONGEST_SUMMARY { "…" } else { "" };
    format!("{line:.LONGEST_SUMMARY$}{cut}")
}

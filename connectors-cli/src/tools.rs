//! `connectors tools`

use connectors::{Hub, Tool};

use crate::args::Options;
use crate::problems;
use crate::status::{Failure, Status};
use crate::terminal::{self, one_line};

const LONGEST_SUMMARY: usize = 72;

pub(crate) async fn run(hub: &Hub, options: &Options) -> Result<Status, Failure> {
    let toolset = hub.toolset(options.caller()).await?;
    let (tools, problems) = (Vec::from_iter(toolset.tools()), toolset.problems());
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
    if options.json {
        terminal::print_json(&tools).await?;
    } else if !tools.is_empty() {
        terminal::print(&table(&tools)).await?;
    }
    // A broken connection costs only its own tools, but an empty list must not pass for the truth.
    let has_failed = tools.is_empty() && problems.iter().any(problems::is_fatal);
    Ok(if has_failed { Status::Failed } else { Status::Done })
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

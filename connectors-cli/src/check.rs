//! `connectors check`

use connectors::{Hub, ProblemKind, Report};

use crate::args::Options;
use crate::status::{Failure, Status};
use crate::terminal::{self, one_line};

pub(crate) async fn run(
    hub: &Hub,
    options: &Options,
    slug: Option<&str>,
) -> Result<Status, Failure> {
    let caller = options.caller();
    let reports = match slug {
        Some(slug) => vec![hub.check_connection(&caller, slug).await.map_err(Failure::usage)?],
        None => hub.check(&caller).await,
    };
    if reports.is_empty() {
        terminal::note(format_args!("no connection is enabled for the agent `{}`", caller.agent));
    }
    if options.json {
        terminal::print_json(&reports).await?;
    } else {
        terminal::print(&reports.iter().map(describe).collect::<Vec<_>>().join("\n")).await?;
    }
    Ok(if reports.iter().all(Report::is_reachable) { Status::Done } else { Status::Failed })
}

fn describe(report: &Report) -> String {
    let Report { connection, kind, count, .. } = report;
    let verdict = match report.is_reachable() {
        true => format!("ok, {} of {} tools", count.enabled, count.total),
        false => "failed".to_owned(),
    };
    let steps = report.trace.iter().map(|step| (format!("{} ms", step.at_ms), &step.message));
    let problems = report.problems.iter().map(|problem| match problem.kind {
        ProblemKind::Failed(_) => ("error".to_owned(), &problem.message),
        _ => ("warning".to_owned(), &problem.message),
    });
    let lines = steps.chain(problems).map(|(tag, text)| format!("{tag:>10}  {}\n", one_line(text)));
    format!("{connection} ({kind}): {verdict}\n{}", lines.collect::<String>())
}

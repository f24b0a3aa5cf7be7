//! `connectors check`

use connectors::{Hub, Report};

use crate::args::Options;
use crate::problems;
use crate::status::{Failure, Status};
use crate::terminal::{self, one_line};

pub(crate) async fn run(
    hub: &Hub,
    options: &Options,
    slug: Option<&str>,
) -> Result<Status, Failure> {
    let caller = options.caller();
    for listed in hub.connections().list(&caller).await.unwrap_or_default() {
        if slug.is_none_or(|slug| slug == listed.slug)
            && let Err(error) = hub.connections().refresh_status(&caller, &listed.slug).await
        {
            terminal::note(format_args!("note: {}", one_line(&error.to_string())));
        }
    }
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
    Ok(if reports.iter().all(is_working) { Status::Done } else { Status::Failed })
}

fn is_working(report: &Report) -> bool {
    !report.problems.iter().any(problems::is_fatal)
}

fn describe(report: &Report) -> String {
    let Report { connection, kind, count, .. } = report;
    let verdict = match is_working(report) {
        true => format!("ok, {} of {} tools", count.enabled, count.total),
        false => "failed".to_owned(),
    };
    let steps = report.trace.iter().map(|it| (format!("{} ms", it.at_ms), one_line(&it.message)));
    let problems = report.problems.iter().map(|problem| {
        let tag = if problems::is_fatal(problem) { "error" } else { "warning" };
        (tag.to_owned(), problems::describe(problem))
    });
    let lines = steps.chain(problems).map(|(tag, text)| format!("{tag:>10}  {text}\n"));
    format!("{connection} ({kind}): {verdict}\n{}", lines.collect::<String>())
}

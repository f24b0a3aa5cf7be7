//! A provider's definitions for 2,000 tools: the first time, and on each later turn.

#[path = "../../tests/live/providers/listed.rs"]
mod listed;

use std::cell::RefCell;
use std::hint::black_box;

use connectors::prelude::*;
use connectors::{Format, Operation};
use serde_json::{Value, json};

use crate::Result;
use crate::measure::{Comparison, Effort, input};

const TOOLS: usize = 2000;

/// Against copying the same tools into a list with no repair, as a host does by hand each turn.
pub(crate) async fn speed() -> Result {
    let Some(spec) = input("BENCH_GITHUB_SPEC") else { return Ok(()) };
    let real = listed::operations(spec).await?;
    let renumbered = |(number, operation): (usize, &Operation)| {
        Ok(Operation::new(format!("t{number}"), operation.definition()?.clone()))
    };
    let operations = real.iter().cycle().take(TOOLS).enumerate().map(renumbered);
    let operations = operations.collect::<Result<Vec<_>>>()?;
    let warm = listed::toolset(&operations).await?;

    // The other providers take fewer tools than this.
    for (label, format) in [
        ("anthropic", Provider::Anthropic.into()),
        ("responses, strict", Provider::OpenAiResponses.strict()),
    ] {
        let rounds = 11;
        let mut fresh = Vec::new();
        for _ in 0..=rounds {
            let tools = listed::toolset(&operations).await?;
            black_box(tools.tools().count());
            fresh.push(tools);
        }
        // Each hub is used once, and outlives the measurement.
        let unused = RefCell::new(fresh.iter());
        let first = async || define(unused.borrow_mut().next().ok_or("no hub is left")?, format);
        let mut cold = Comparison::default();
        cold.measure(Effort { rounds, runs: 1 }, first, async || copy(&warm)).await?;
        cold.report(&format!("cold: {label}"), 10.0);

        let (mut again, effort) = (Comparison::default(), Effort { rounds: 21, runs: 5 });
        again.measure(effort, async || define(&warm, format), async || copy(&warm)).await?;
        again.report(&format!("warm: {label}"), 0.1);
    }
    Ok(())
}

fn define(tools: &Toolset, format: Format) -> Result {
    let count = tools.definitions(format).json().as_array().map_or(0, Vec::len);
    if count == TOOLS { Ok(()) } else { Err(format!("only {count} tools were defined").into()) }
}

fn copy(tools: &Toolset) -> Result {
    black_box(Value::from_iter(tools.tools().map(|tool| {
        json!({"name": tool.name, "description": tool.description, "input_schema": tool.input_schema})
    })));
    Ok(())
}

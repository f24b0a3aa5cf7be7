//! From a spec on disk to the first search result, against `openapiv3` merely deserializing it.
//!
//! Each run is a process of its own, so that it starts cold and its peak memory is its own.

use std::path::Path;
use std::process::Command;
use std::{env, fs, thread};

use connectors::openapi::OpenApi;

use crate::measure::{input, memory, verdict};
use crate::{Result, search};

const SIDE: &str = "BENCH_IMPORT_SIDE";
const ROUNDS: usize = 9;

/// Milliseconds of CPU on all threads, and the MiB by which the process's peak grew.
type Cost = [f64; 2];

pub(crate) async fn first_search() -> Result {
    let (Some(github), Some(graph)) = (input("BENCH_GITHUB_SPEC"), input("BENCH_GRAPH_SPEC"))
    else {
        return Ok(());
    };
    let (small, large) = (compare("GitHub", &github)?, compare("Graph beta", &graph)?);
    let growth = graph.metadata()?.len() as f64 / github.metadata()?.len() as f64;
    for ((what, small), large) in ["time", "memory"].into_iter().zip(small).zip(large) {
        let ratio = large / small / growth;
        println!(
            "  Graph's {what} per byte is {ratio:.2}x GitHub's  target 1x {}",
            verdict(ratio <= 1.0)
        );
    }
    Ok(())
}

fn compare(label: &str, spec: &Path) -> Result<Cost> {
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        ours.push(spawn("hub", spec)?);
        theirs.push(spawn("openapiv3", spec)?);
    }
    let (ours, theirs) = (medians(&ours), medians(&theirs));
    for ((unit, ours), theirs) in ["ms", "MiB"].into_iter().zip(ours).zip(theirs) {
        let ratio = ours / theirs;
        println!(
            "  {label:<12} {ours:>5.0} {unit:<3} against {theirs:>5.0}  {ratio:.2}x  target 0.5x {}",
            verdict(ratio <= 0.5)
        );
    }
    Ok(ours)
}

fn medians(runs: &[Cost]) -> Cost {
    let (times, peaks) = runs.iter().map(|&[time, peak]| (time, peak)).unzip();
    [times, peaks].map(search::median)
}

fn spawn(side: &str, spec: &Path) -> Result<Cost> {
    let output = Command::new(env::current_exe()?).env(SIDE, side).arg(spec).output()?;
    serde_json::from_slice(&output.stdout)
        .map_err(|_| String::from_utf8_lossy(&output.stderr).into())
}

/// Makes one run and prints its cost, if that is what this process was started for.
pub(crate) async fn run_from_env() -> Result<bool> {
    let (Ok(side), Some(spec)) = (env::var(SIDE), env::args_os().nth(1)) else { return Ok(false) };
    let (before, start) = (memory("VmHWM")?, cpu()?);
    // Neither side is timed while it frees its memory.
    let elapsed = if side == "hub" {
        let tools = search::open(OpenApi::file(spec)).await?;
        search::search(&tools, "list the members of a team", 5).await?;
        cpu()? - start
    } else {
        let _parsed: openapiv3::OpenAPI = serde_json::from_str(&fs::read_to_string(spec)?)?;
        cpu()? - start
    };
    println!("{:?}", [elapsed, memory("VmHWM")? - before]);
    Ok(true)
}

/// In milliseconds, on Linux. Unlike the clock, it leaves out what else the machine is doing.
fn cpu() -> Result<f64> {
    // This brings the running thread's count up to date.
    thread::yield_now();
    let mut nanos = 0.0;
    for task in fs::read_dir("/proc/self/task")? {
        let counts = fs::read_to_string(task?.path().join("schedstat"))?;
        nanos += counts.split(' ').next().unwrap_or_default().parse::<f64>()?;
    }
    Ok(nanos / 1e6)
}

//! Times a subject against its baseline.

use std::env;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::Result;

/// How much to measure.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    pub rounds: usize,
    /// How often each side runs in a round.
    pub runs: u32,
}

/// The time of one run of each side, round by round.
#[derive(Default)]
pub(crate) struct Comparison(Vec<(Duration, Duration)>);

impl Comparison {
    /// Adds rounds, after one to warm up. The sides take turns, so a busy machine slows both alike.
    pub(crate) async fn measure(
        &mut self,
        Effort { rounds, runs }: Effort,
        subject: impl AsyncFn() -> Result,
        baseline: impl AsyncFn() -> Result,
    ) -> Result {
        for round in 0..=rounds {
            let times = if round % 2 == 0 {
                (time(runs, &subject).await?, time(runs, &baseline).await?)
            } else {
                let first = time(runs, &baseline).await?;
                (time(runs, &subject).await?, first)
            };
            self.0.extend((round > 0).then_some(times));
        }
        Ok(())
    }

    /// Prints the median times, and the median and quartiles of the rounds' ratios.
    pub(crate) fn report(&self, label: &str, target: f64) {
        let [_, subject, _] = self.quartiles(|subject, _| subject);
        let [_, baseline, _] = self.quartiles(|_, baseline| baseline);
        let [subject, baseline] = [subject, baseline].map(Duration::from_secs_f64);
        let [low, ratio, high] = self.quartiles(|subject, baseline| subject / baseline);
        let verdict = verdict(ratio <= target);
        println!(
            "  {label:<30} {subject:>8.1?} against {baseline:>8.1?}  \
             {ratio:.2}x ({low:.2} to {high:.2})  target {target}x {verdict}"
        );
    }

    fn quartiles(&self, of: impl Fn(f64, f64) -> f64) -> [f64; 3] {
        let mut values =
            Vec::from_iter(self.0.iter().map(|(a, b)| of(a.as_secs_f64(), b.as_secs_f64())));
        values.sort_by(f64::total_cmp);
        [1, 2, 3].map(|quarter| values.get(values.len() * quarter / 4).copied().unwrap_or_default())
    }
}

pub(crate) fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

/// The path in this environment variable, which names something that the project does not hold.
pub(crate) fn input(variable: &str) -> Option<PathBuf> {
    let path = env::var_os(variable).map(PathBuf::from);
    if path.is_none() {
        println!("  NOT RUN: it needs {variable}; see docs/performance.md");
    }
    path
}

/// A figure such as `VmRSS` for this process, in MiB. Only Linux has this file.
pub(crate) fn memory(field: &str) -> Result<f64> {
    memory_of(std::process::id(), field)
}

pub(crate) fn memory_of(process: u32, field: &str) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix(field)).ok_or("no such figure")?;
    Ok(line.trim_matches(|c: char| !c.is_ascii_digit()).parse::<f64>()? / 1024.0)
}

async fn time(runs: u32, run: &impl AsyncFn() -> Result) -> Result<Duration> {
    let start = Instant::now();
    for _ in 0..runs {
        run().await?;
    }
    Ok(start.elapsed() / runs)
}

//! All that the program writes. Servers choose much of the text, so none reaches a terminal raw.

use std::fmt::Display;
use std::io::{self, IsTerminal as _, Write as _};

use serde::Serialize;
use tokio::io::AsyncWriteExt as _;

/// Writes a result to stdout: exactly for a program, neutralised for a terminal.
pub(crate) async fn print(text: &str) -> io::Result<()> {
    let mut text = if io::stdout().is_terminal() { neutralise(text) } else { text.to_owned() };
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    // Not std's, whose wait on a full pipe would keep signals from being handled.
    let mut stdout = tokio::io::stdout();
    let written = async {
        stdout.write_all(text.as_bytes()).await?;
        stdout.flush().await
    };
    match written.await {
        // The reader has all that it wants, as with `| head`.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

pub(crate) async fn print_json(value: &impl Serialize) -> io::Result<()> {
    print(&serde_json::to_string_pretty(value)?).await
}

/// Writes a line to stderr.
pub(crate) fn note(line: impl Display) {
    to_stderr(&format!("{line}\n"));
}

/// Whether a person can see a question and answer it.
pub(crate) fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

pub(crate) async fn ask(question: &str) -> io::Result<String> {
    to_stderr(&format!("{question} "));
    // Std's stdin keeps what was typed ahead for the next question.
    let line = tokio::task::spawn_blocking(|| io::stdin().lines().next()).await?;
    Ok(line.transpose()?.unwrap_or_default().trim().to_owned())
}

pub(crate) async fn confirm(question: &str) -> io::Result<bool> {
    Ok(matches!(ask(&format!("{question} [y/N]")).await?.to_lowercase().as_str(), "y" | "yes"))
}

/// Stderr, for the log.
pub(crate) struct Log;

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        to_stderr(&String::from_utf8_lossy(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn to_stderr(text: &str) {
    // With stderr gone there is nobody to tell.
    _ = io::stderr().write_all(neutralise(text).as_bytes());
}

/// Outside text as part of a line, so that it cannot pass for a line of ours.
pub(crate) fn one_line(text: &str) -> String {
    neutralise(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Spells out what a terminal would obey or hide. The escapes are JSON's, so JSON keeps its meaning.
fn neutralise(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        let hides = matches!(c, '\u{200b}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}');
        if reorders || hides || (c.is_control() && !matches!(c, '\n' | '\t')) {
            shown.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            shown.push(c);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelt_out_and_json_keeps_its_meaning() {
        let text = "é\u{1b}[2J\r\u{9b}\u{202e}\u{e0041}\tok\r\n";
        assert_eq!(neutralise(text), "é\\u001b[2J\\u000d\\u009b\\u202e\\udb40\\udc41\tok\n");
        let json = neutralise(&serde_json::to_string(text).unwrap());
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }
}

//! The ways in which a secret comes back: as it is, escaped, or in base64.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use regex::bytes::{Regex, RegexBuilder};

/// Anything shorter is found inside ordinary words, so it counts only when it stands alone.
const SHORTEST_INSIDE_A_WORD: usize = 4;
/// The most bytes that one byte becomes: `\\\u0026`.
const LONGEST_ESCAPE: usize = 8;
/// Enough that ordinary text does not hold it by chance.
const LONGEST_LANDMARK: usize = 24;

/// An expression for every spelling of `secrets`, of which there must be at least one.
pub(super) fn expression<'a>(
    secrets: impl Iterator<Item = &'a str>,
) -> Result<Regex, regex::Error> {
    // Longest first, so that a secret that begins with another goes whole.
    let forms: BTreeSet<_> =
        secrets.flat_map(forms).map(|form| (Reverse(form.len()), form)).collect();
    let alternatives: Vec<String> = forms.iter().map(|(_, form)| pattern(form)).collect();
    RegexBuilder::new(&alternatives.join("|")).unicode(false).size_limit(64 << 20).build()
}

/// Short texts, one of which is in every spelling, since no encoder escapes a letter or a digit.
pub(super) fn landmarks<'a>(
    secrets: impl Iterator<Item = &'a str>,
) -> impl Iterator<Item = String> {
    let landmark = |form: String| {
        let run = form.split(|it: char| !it.is_ascii_alphanumeric()).max_by_key(|run| run.len());
        run.unwrap_or_default().chars().take(LONGEST_LANDMARK).collect()
    };
    secrets.flat_map(forms).map(landmark).collect::<BTreeSet<String>>().into_iter()
}

/// No spelling of `secret` has more bytes than this.
pub(super) fn longest(secret: &str) -> usize {
    let escaped = |form: &String| {
        form.bytes().map(|byte| if byte.is_ascii_alphanumeric() { 1 } else { LONGEST_ESCAPE }).sum()
    };
    forms(secret).iter().map(escaped).max().unwrap_or(0)
}

/// The secret, its base64, and what shows of it in the base64 of a longer text.
fn forms(secret: &str) -> Vec<String> {
    let mut forms = vec![secret.to_owned()];
    for engine in [STANDARD, URL_SAFE] {
        let alone = engine.encode(secret);
        forms.extend([alone.trim_end_matches('=').to_owned(), alone]);
        for before in 0..3 {
            let encoded = engine.encode("\0".repeat(before) + secret);
            // The characters at each end also carry bits of the neighbouring bytes.
            let own = (before * 8).div_ceil(6)..(before + secret.len()) * 8 / 6;
            forms.extend(
                encoded
                    .get(own)
                    .filter(|own| own.len() >= SHORTEST_INSIDE_A_WORD)
                    .map(str::to_owned),
            );
        }
    }
    forms
}

/// Encoders disagree about which characters to escape, so each one may be escaped or not.
fn pattern(form: &str) -> String {
    let is_short = form.chars().count() < SHORTEST_INSIDE_A_WORD;
    let edge = |end: Option<char>| {
        if is_short && end.is_some_and(|end| end.is_ascii_alphanumeric()) { r"\b" } else { "" }
    };
    let body: String = form.chars().map(character).collect();
    format!("{}{body}{}", edge(form.chars().next()), edge(form.chars().next_back()))
}

/// One character as it is, percent-encoded or JSON-escaped, once or twice over.
fn character(character: char) -> String {
    if character.is_ascii_alphanumeric() {
        return character.into();
    }
    let bytes = character.to_string().into_bytes();
    let plain: String = bytes.iter().map(|byte| format!(r"\x{byte:02x}")).collect();
    let percent: String = bytes.iter().map(|byte| format!("%(?:25)?{byte:02x}")).collect();
    let unicode: String = character
        .encode_utf16(&mut [0; 2])
        .iter()
        .map(|unit| format!(r"\\{{1,3}}u{unit:04x}"))
        .collect();
    let short = match character {
        ' ' => r"\+|",
        '"' => r#"\\{1,3}"|"#,
        '/' => r"\\{1,3}/|",
        '\\' => r"\\{2,4}|",
        '\n' => r"\\{1,2}n|",
        '\r' => r"\\{1,2}r|",
        '\t' => r"\\{1,2}t|",
        '\x08' => r"\\{1,2}b|",
        '\x0c' => r"\\{1,2}f|",
        _ => "",
    };
    format!("(?:(?i:{percent}|{unicode})|{short}{plain})")
}

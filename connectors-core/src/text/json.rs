//! JSON text, read without losing a digit.

use std::borrow::Cow;

use serde_json::Value;
use serde_json::value::RawValue;

/// Past this, a double no longer holds every integer.
const MAX_EXACT: u64 = 1 << 53;

/// Which numbers are too long to stay numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Long {
    /// The integers that a [`Value`] would round. A decimal becomes the nearest double.
    Integers,
    /// The integers and decimals that a [`Value`] would round.
    Numbers,
    /// Those, and the integers that a reader with nothing but doubles might round.
    ForDoubles,
}

impl Long {
    fn includes(self, number: &str) -> bool {
        if number.len() <= f64::DIGITS as usize && !number.contains(['e', 'E']) {
            return false;
        }
        match (self, number.parse::<i64>()) {
            (Self::ForDoubles, Ok(integer)) => integer.unsigned_abs() > MAX_EXACT,
            (Self::Integers | Self::Numbers, Ok(_)) => false,
            (Self::Integers | Self::Numbers, _) if number.parse::<u64>().is_ok() => false,
            (Self::Integers, _) if number.contains(['.', 'e', 'E']) => false,
            _ => number.parse::<f64>().is_ok_and(|double| {
                !(double.is_finite() && has_same_digits(number, &format!("{double:e}")))
            }),
        }
    }
}

/// Whether two numbers have the same significant digits, wherever their points are.
pub(crate) fn has_same_digits(one: &str, other: &str) -> bool {
    fn digits(number: &str) -> impl Iterator<Item = u8> {
        let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
        mantissa.trim_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit)
    }
    digits(one).eq(digits(other))
}

/// Reads JSON, with a string of its digits for each long number.
pub fn parse_exact(json: &str, long: Long) -> serde_json::Result<Value> {
    serde_json::from_str(&with_numbers_quoted(json, long))
}

/// JSON with quotes around each long number. What is not JSON does not become so.
pub fn with_numbers_quoted(json: &str, long: Long) -> Cow<'_, str> {
    let (mut rest, mut copied, mut quoted) = (json, 0, String::new());
    while let Some((_, token)) = split(rest, |byte| matches!(byte, b'"' | b'-' | b'0'..=b'9')) {
        if let Some(inside) = token.strip_prefix('"') {
            rest = after_string(inside).unwrap_or_default();
            continue;
        }
        let ends_it = |byte| !matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        let (number, after) = split(token, ends_it).unwrap_or((token, ""));
        if long.includes(number)
            && !after.trim_start().starts_with(':')
            && serde_json::from_str::<&RawValue>(number).is_ok()
        {
            let before = json.get(copied..json.len() - token.len()).unwrap_or_default();
            quoted.extend([before, "\"", number, "\""]);
            copied = json.len() - after.len();
        }
        rest = after;
    }
    json.get(copied..).filter(|_| copied > 0).map_or(json.into(), |rest| (quoted + rest).into())
}

/// What stands before the first such byte, and the rest.
fn split(text: &str, is_it: impl Fn(u8) -> bool) -> Option<(&str, &str)> {
    text.split_at_checked(text.bytes().position(is_it)?)
}

fn after_string(inside: &str) -> Option<&str> {
    let mut at = 0;
    loop {
        at += memchr::memchr2(b'"', b'\\', inside.as_bytes().get(at..)?)?;
        if let Some(after) = inside.get(at..)?.strip_prefix('"') {
            return Some(after);
        }
        at += 2;
    }
}

/// Valid JSON without the whitespace between its tokens. Every number keeps its digits.
pub fn without_whitespace(json: &str) -> String {
    let (mut in_string, mut is_escaped) = (false, false);
    let mut compact = json.to_owned();
    compact.retain(|c| {
        in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        in_string || !c.is_ascii_whitespace()
    });
    compact
}

//! Reading documents as people save them.

use std::borrow::Cow;
use std::io;

use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy, Options};

use crate::{Error, Limits, Result};

/// The text in `bytes`, which are UTF-8, or UTF-16 with a byte order mark. The mark is dropped.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        return Err(Error::config("its encoding is not UTF-8; save it as UTF-8"));
    }
    Ok(text)
}

/// YAML 1.2: `NO`, `on`, `012` and `1_000` are text. A duplicate key is an error.
pub(crate) fn yaml_options() -> Options {
    serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        reject_unsupported_tags: true,
        with_snippet: false,
    }
}

/// Rewrites a source's YAML as JSON, with its keys in order and no tree in between.
///
/// Aliases are written out, and may not take it past `max_source_bytes`.
pub fn yaml_to_json(yaml: &str, max_source_bytes: usize) -> Result<Vec<u8>> {
    // The parser's own budget suits a config file. Here it grows with the text.
    let many = yaml.len().saturating_mul(2).max(1_000_000);
    let mut options = yaml_options();
    options.duplicate_keys = DuplicateKeyPolicy::LastWins;
    options.reject_unsupported_tags = false;
    options.alias_limits.max_total_replayed_events = many;
    if let Some(budget) = &mut options.budget {
        (budget.max_events, budget.max_nodes, budget.max_merge_keys) = (many, many, many);
        (budget.max_aliases, budget.max_anchors) = (many, many);
        budget.max_total_scalar_bytes = usize::MAX;
        budget.enforce_alias_anchor_ratio = false;
    }
    let mut json = Capped { bytes: Vec::new(), room: Some(max_source_bytes) };
    let written = serde_saphyr::with_deserializer_from_str_with_options(yaml, options, |yaml| {
        Ok(serde_transcode::transcode(yaml, &mut serde_json::Serializer::new(&mut json)))
    });
    let cause = match written {
        Ok(Ok(())) => return Ok(json.bytes),
        _ if json.room.is_none() => {
            return Err(Limits::exceeded("the YAML", "max_source_bytes", max_source_bytes));
        }
        Ok(Err(cause)) => cause.to_string(),
        Err(cause) => cause.to_string(),
    };
    Err(Error::config(format!("it is not valid YAML: {}", crate::nearest::short(&cause))))
}

struct Capped {
    bytes: Vec<u8>,
    room: Option<usize>,
}

impl io::Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.room = self.room.and_then(|room| room.checked_sub(bytes.len()));
        self.room.ok_or(io::ErrorKind::FileTooLarge)?;
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

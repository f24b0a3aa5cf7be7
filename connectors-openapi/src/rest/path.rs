//! The one form of a path that policy judges and the server gets.

use connectors_core::Result;
use percent_encoding::{percent_decode_str, utf8_percent_encode};
use url::Url;

use crate::wire::{LITERAL, invalid};

/// A path below the base URL, with no empty or dot segment and one spelling for each character.
#[derive(Debug, PartialEq)]
pub(super) struct Path {
    /// Decoded.
    segments: Vec<String>,
    /// Kept, since many servers answer only one of the two forms.
    ends_in_slash: bool,
}

impl Path {
    /// Takes a path, or a whole URL under `base_url` as in a paging link. Gives its query apart.
    pub(super) fn parse<'a>(given: &'a str, base_url: &Url) -> Result<(Self, &'a str)> {
        if given.contains('#') {
            return Err(invalid("path", "cannot have a `#`; write it as %23"));
        }
        let (path, query) = given.split_once('?').unwrap_or((given, ""));
        let path = match path.strip_prefix(base_url.as_str().trim_end_matches('/')) {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => rest,
            _ if path.contains("://") => {
                return Err(invalid("path", "must be below the base URL, such as /orders/42"));
            }
            _ => path,
        };
        let mut segments = path.split('/').map(decode).collect::<Result<Vec<_>>>()?;
        segments.retain(|segment| !matches!(segment.as_str(), "" | "."));
        let ends_in_slash = path.ends_with('/') || segments.is_empty();
        Ok((Self { segments, ends_in_slash }, query))
    }

    pub(super) fn encoded(&self) -> String {
        let encode = |segment: &String| format!("/{}", utf8_percent_encode(segment, LITERAL));
        let path: String = self.segments.iter().map(encode).collect();
        if self.ends_in_slash { path + "/" } else { path }
    }

    /// The paths that a lenient server may take this one for: `/admin` for `/admin.json` or `/admin%20`.
    pub(super) fn lookalikes(&self) -> [String; 4] {
        fn trim(segment: &str) -> &str {
            let cut = segment.split(['?', '#']).next().unwrap_or_default();
            cut.trim_start().trim_end_matches(|c: char| c == '.' || c.is_whitespace())
        }
        let mut trimmed: Vec<_> = self.segments.iter().map(|segment| trim(segment)).collect();
        trimmed.retain(|segment| !segment.is_empty());
        let joined = |segments: &[&str]| format!("/{}", segments.join("/"));
        let whole = joined(&trimmed);
        if let Some(last) = trimmed.last_mut() {
            *last = last.rsplit_once('.').filter(|it| !it.0.is_empty()).map_or(*last, |it| it.0);
        }
        [self.encoded(), format!("/{}", self.segments.join("/")), whole, joined(&trimmed)]
    }
}

fn decode(segment: &str) -> Result<String> {
    let refuse = |fault| Err(invalid("path", fault));
    let Ok(text) = percent_decode_str(segment).decode_utf8() else {
        return refuse("must be UTF-8");
    };
    if text.trim() == ".." {
        refuse("cannot have a `..` segment")
    } else if text.contains(['/', '\\', ';']) {
        refuse("cannot have a `;`, a backslash or an encoded slash")
    } else if text.contains(char::is_control) {
        refuse("cannot have a control character")
    } else if percent_decode_str(&text).ne(text.bytes()) {
        refuse("cannot be encoded twice")
    } else {
        Ok(text.into_owned())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::wire::seeded())]

        #[test]
        fn the_judged_form_is_final(given in r"(/|/|\.|%2e|%2F|%25|%61|%|a|é| |;|\\|\{|%3F){0,10}") {
            let base = Url::parse("https://api.example.com/v1").unwrap();
            let Ok((path, _)) = Path::parse(&given, &base) else { return Ok(()) };
            let encoded = path.encoded();
            let url = Url::parse(&format!("{base}{encoded}")).unwrap();
            prop_assert_eq!(url.path(), format!("/v1{encoded}"));
            prop_assert_eq!(Path::parse(&encoded, &base).unwrap(), (path, ""));
        }
    }
}

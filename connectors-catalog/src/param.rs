//! Typed parameters, and the values that they let through.

use std::collections::BTreeMap;

use connectors_core::{Error, Result, nearest};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

const MAX_LABEL: usize = 63;
const MAX_SLUG: usize = 100;
const MAX_ITEMS: usize = 100;

/// Something that a person fills in to connect a preset. It is never a credential.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Param {
    /// What values it takes.
    pub r#type: ParamType,
    /// What to tell the person.
    pub description: String,
    /// Whether it has to be given.
    #[serde(default)]
    pub required: bool,
    /// Whether it takes a list of such values.
    #[serde(default)]
    pub list: bool,
    /// Another parameter that has to be given with it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub needs: Option<String>,
    /// For a flag, what is written when it is on, in place of `true`.
    #[serde(default, skip_serializing)]
    pub(crate) on: Option<String>,
    /// For a URL, the domain that its host has to be under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
}

/// What values a [`Param`] takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ParamType {
    /// One label of a host's name. No other type may stand in a host.
    Subdomain,
    /// Letters, digits, `-` and `_`.
    Slug,
    /// True or false.
    Flag,
    /// A whole URL, which the guard then judges.
    Url,
    /// A file or a folder. Only the operator may use a preset that takes one.
    Path,
    /// A program's name or path. Only the operator may use a preset that takes one.
    Program,
    /// Any text. Only the operator may use a preset that takes some.
    Text,
}

/// The checked values of every parameter. One that is left out, or is off, has none.
pub(crate) type Values<'a> = BTreeMap<&'a str, (&'a Param, Vec<String>)>;

impl ParamType {
    /// Whether no value has a character that means anything in a URL.
    pub(crate) fn is_inert(self) -> bool {
        matches!(self, Self::Subdomain | Self::Slug | Self::Flag)
    }

    pub(crate) fn is_operators(self) -> bool {
        matches!(self, Self::Path | Self::Program | Self::Text)
    }
}

impl Param {
    fn texts(&self, given: &Value) -> Result<Vec<String>, String> {
        let items = match given {
            Value::Null => &[],
            // A form sends an empty text for a field that was left alone.
            Value::String(text) if text.is_empty() => &[],
            Value::Array(items) if items.len() > MAX_ITEMS => {
                return Err(format!("give at most {MAX_ITEMS} values"));
            }
            Value::Array(items) if self.list || items.is_empty() => items.as_slice(),
            one => std::slice::from_ref(one),
        };
        items.iter().filter_map(|item| self.text(item).transpose()).collect()
    }

    /// No message repeats the value, which may be a key in the wrong field.
    fn text(&self, given: &Value) -> Result<Option<String>, String> {
        let text = match given {
            Value::String(text) => text.clone(),
            Value::Number(_) | Value::Bool(_) => given.to_string(),
            _ => return Err("give a single value".into()),
        };
        let is_word = |longest: usize, marks: &[u8]| {
            (1..=longest).contains(&text.len())
                && !text.starts_with('-')
                && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || marks.contains(&byte))
        };
        let (is_valid, expected) = match self.r#type {
            ParamType::Flag if text == "false" => return Ok(None),
            ParamType::Flag if text == "true" => return Ok(self.on.clone().or(Some(text))),
            ParamType::Flag => (false, "true or false".into()),
            ParamType::Subdomain => (
                is_word(MAX_LABEL, b"-") && !text.ends_with('-'),
                "only the first part of the host's name: letters, digits and `-`".into(),
            ),
            ParamType::Slug => {
                (is_word(MAX_SLUG, b"-_"), "a slug: letters, digits, `-` and `_`".into())
            }
            ParamType::Url => (
                self.takes_url(&text),
                self.domain.as_ref().map_or_else(
                    || "a whole https URL".into(),
                    |domain| format!("a whole https URL under {domain}"),
                ),
            ),
            // A program would take it for an option.
            ParamType::Path | ParamType::Program => (
                !text.is_empty() && !text.starts_with('-') && !text.contains('\0'),
                "a path that does not start with `-`".into(),
            ),
            ParamType::Text => (!text.contains('\0'), "text without a NUL".into()),
        };
        if is_valid { Ok(Some(text)) } else { Err(format!("give {expected}")) }
    }

    fn takes_url(&self, text: &str) -> bool {
        let Ok(url) = Url::parse(text) else { return false };
        let is_under = |domain: &String| {
            let rest = url.domain().and_then(|host| host.strip_suffix(domain.as_str()));
            rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        matches!(url.scheme(), "https" | "http") && self.domain.as_ref().is_none_or(is_under)
    }
}

pub(crate) fn check<'a>(
    params: &'a BTreeMap<String, Param>,
    given: &BTreeMap<String, Value>,
) -> Result<Values<'a>> {
    if let Some(unknown) = given.keys().find(|name| !params.contains_key(*name)) {
        let names = Vec::from_iter(params.keys().map(String::as_str));
        let takes = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        let unknown = nearest::short(unknown);
        return Err(Error::config(format!(
            "params: unknown key `{unknown}`; this preset takes {takes}"
        )));
    }
    let fault = |name: &str, reason: String| Error::config(format!("params.{name}: {reason}"));
    let mut values = Values::new();
    for (name, param) in params {
        let texts = param.texts(given.get(name).unwrap_or(&Value::Null));
        let texts = texts.map_err(|reason| fault(name, reason))?;
        if param.required && texts.is_empty() {
            return Err(fault(name, format!("this is required. {}", param.description)));
        }
        values.insert(name, (param, texts));
    }
    for (name, (param, texts)) in &values {
        if let Some(needed) = &param.needs
            && !texts.is_empty()
            && values.get(needed.as_str()).is_none_or(|(_, texts)| texts.is_empty())
        {
            return Err(fault(name, format!("give `{needed}` with it")));
        }
    }
    Ok(values)
}

//! The values that a `server.json` leaves to whoever installs the server.

use std::collections::BTreeMap;

use connectors_core::{Error, Result};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// A header, a variable, an argument, or a `{name}` within one.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Input {
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) name: String,
    value_hint: String,
    description: String,
    /// If it is set, only its `variables` are left open.
    pub(super) value: Option<String>,
    default: Option<String>,
    choices: Vec<String>,
    pub(super) format: String,
    is_required: bool,
    pub(super) is_secret: bool,
    pub(super) variables: IndexMap<String, Input>,
}

/// A value to ask a person for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Setting {
    /// The key under which to give it.
    pub name: String,
    /// The publisher's words for it.
    pub description: String,
    /// What is used if it is left out.
    pub default: Option<String>,
    /// The only values that it takes, unless this is empty.
    pub choices: Vec<String>,
    /// Whether it has to be given.
    pub is_required: bool,
    /// Whether it is a credential.
    pub is_secret: bool,
}

pub(super) type Values<'a> = BTreeMap<&'a str, &'a str>;

impl Input {
    /// A text with `{name}` slots, which must all be filled.
    pub(super) fn template(text: &str, variables: &IndexMap<String, Self>) -> Self {
        Self {
            value: Some(text.to_owned()),
            variables: variables.clone(),
            is_required: true,
            ..Self::default()
        }
    }

    fn key(&self) -> &str {
        if self.name.is_empty() { &self.value_hint } else { &self.name }
    }

    pub(super) fn settings(&self) -> Vec<Setting> {
        let setting = |name: &str, input: &Self, is_required: bool| Setting {
            name: name.to_owned(),
            description: input.description.clone(),
            default: input.default.clone(),
            choices: input.choices.clone(),
            is_required: is_required && input.default.is_none(),
            is_secret: input.is_secret || self.is_secret,
        };
        if self.value.is_none() {
            return vec![setting(self.key(), self, self.is_required)];
        }
        let open = self.variables.iter().filter(|(_, input)| input.value.is_none());
        open.map(|(name, input)| setting(name, input, self.is_required || input.is_required))
            .collect()
    }

    /// Its text, or nothing if it is optional and lacks a value. `encode` is told whether a slot starts the text.
    pub(super) fn fill(
        &self,
        values: &Values<'_>,
        encode: impl Fn(&str, bool) -> Result<String>,
    ) -> Result<Option<String>> {
        let Some(mut rest) = self.value.as_deref() else {
            return self.given(self.key(), values, self.is_required);
        };
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once('{') {
            text += before;
            let slot = after
                .split_once('}')
                .and_then(|(name, after)| Some((name, self.variables.get(name)?, after)));
            let Some((name, input, after)) = slot else {
                text.push('{');
                rest = after;
                continue;
            };
            let Some(value) = input.given(name, values, self.is_required || input.is_required)?
            else {
                return Ok(None);
            };
            text += &encode(&value, text.is_empty())?;
            rest = after;
        }
        Ok(Some(text + rest))
    }

    fn given(&self, name: &str, values: &Values<'_>, is_required: bool) -> Result<Option<String>> {
        let chosen = values.get(name).copied().filter(|value| !value.is_empty());
        match self.value.as_deref().or(chosen).or(self.default.as_deref()) {
            None if is_required => Err(Error::config(format!("`{name}` is required"))),
            Some(value)
                if !self.choices.is_empty() && !self.choices.iter().any(|it| it == value) =>
            {
                Err(Error::config(format!("`{name}` must be one of: {}", self.choices.join(", "))))
            }
            value => Ok(value.map(str::to_owned)),
        }
    }
}

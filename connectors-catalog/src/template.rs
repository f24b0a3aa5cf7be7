//! Writing parameters into settings.
//!
//! Slots are spelt as in RFC 6570: `{name}`, `{/name}` and `{?one,other}`. Braces around anything
//! but the entry's own parameters are plain text.

use std::collections::{BTreeMap, BTreeSet};

use connectors_core::{Error, Result};
use serde_json::Value;

use crate::param::Values;
use crate::{Param, ParamType};

enum Piece<'a> {
    Text(&'a str),
    Slot { operator: &'a str, names: Vec<&'a str> },
}

fn pieces<'a>(mut rest: &'a str, is_param: impl Fn(&str) -> bool) -> Vec<Piece<'a>> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = rest.split_once('{') {
        pieces.extend((!before.is_empty()).then_some(Piece::Text(before)));
        let slot = after.split_once('}').and_then(|(inside, after)| {
            let (operator, names) =
                inside.split_at_checked(inside.starts_with(['/', '?']).into())?;
            let names = Vec::from_iter(names.split(','));
            names.iter().all(|it| is_param(it)).then_some((Piece::Slot { operator, names }, after))
        });
        let (piece, after) = slot.unwrap_or((Piece::Text("{"), after));
        pieces.push(piece);
        rest = after;
    }
    pieces.extend((!rest.is_empty()).then_some(Piece::Text(rest)));
    pieces
}

/// The parameter whose slot is all of a text.
fn whole<'a>(pieces: &[Piece<'a>]) -> Option<&'a str> {
    match pieces {
        [Piece::Slot { operator: "", names }] if names.len() == 1 => names.first().copied(),
        _ => None,
    }
}

/// `template` with its slots filled. A setting or an item that is only an empty slot is left out.
pub(crate) fn fill(template: &Value, values: &Values<'_>) -> Option<Value> {
    Some(match template {
        Value::Object(map) => {
            map.iter().filter_map(|(key, item)| Some((key, fill(item, values)?))).collect()
        }
        Value::Array(items) => {
            let spliced = |item| match fill(item, values) {
                Some(Value::Array(list)) if item.is_string() => list,
                other => Vec::from_iter(other),
            };
            items.iter().flat_map(spliced).collect()
        }
        Value::String(text) => {
            let pieces = pieces(text, |name| values.contains_key(name));
            match whole(&pieces).and_then(|name| values.get(name)) {
                Some((param, texts)) if param.list && !texts.is_empty() => texts.clone().into(),
                Some((_, texts)) => texts.first()?.as_str().into(),
                None => pieces.iter().map(|it| expand(it, values)).collect::<String>().into(),
            }
        }
        other => other.clone(),
    })
}

fn expand(piece: &Piece<'_>, values: &Values<'_>) -> String {
    let (operator, names) = match piece {
        Piece::Text(text) => return (*text).to_owned(),
        Piece::Slot { operator, names } => (*operator, names),
    };
    let given = names.iter().filter_map(|name| {
        let (_, texts) = values.get(name).filter(|(_, texts)| !texts.is_empty())?;
        let value = texts.join(",");
        Some(if operator == "?" { format!("{name}={value}") } else { value })
    });
    let separator = match operator {
        "?" => "&",
        "/" => "/",
        _ => ",",
    };
    match Vec::from_iter(given).join(separator) {
        nothing if nothing.is_empty() => nothing,
        joined => format!("{operator}{joined}"),
    }
}

/// Refuses a slot whose value could reach beyond it, and a parameter that has no slot.
pub(crate) fn validate(template: &Value, params: &BTreeMap<String, Param>) -> Result<()> {
    let (mut unread, mut used) = (vec![template], BTreeSet::new());
    while let Some(value) = unread.pop() {
        match value {
            Value::Object(map) => unread.extend(map.values()),
            Value::Array(items) => unread.extend(items),
            Value::String(text) => used.extend(check_slots(text, params)?),
            _ => {}
        }
    }
    match params.keys().find(|name| !used.contains(name.as_str())) {
        Some(name) => Err(Error::config(format!("params.{name}: no setting has `{{{name}}}`"))),
        None => Ok(()),
    }
}

fn check_slots<'a>(text: &'a str, params: &BTreeMap<String, Param>) -> Result<Vec<&'a str>> {
    let pieces = pieces(text, |name| params.contains_key(name));
    if let Some(name) = whole(&pieces) {
        return Ok(vec![name]);
    }
    let (mut before, mut used) = (String::new(), Vec::new());
    for (at, piece) in pieces.iter().enumerate() {
        let (operator, names) = match piece {
            Piece::Text(text) => {
                before.push_str(text);
                continue;
            }
            Piece::Slot { operator, names } => (operator, names),
        };
        // `{/a}` may come to nothing, so only fixed text is sure to end the host.
        let is_in_host = operator.is_empty()
            && before.split_once("://").is_some_and(|(_, rest)| !rest.contains(['/', '?']));
        let is_under_domain = matches!(pieces.get(at + 1), Some(Piece::Text(next))
            if next.starts_with('.') && next.split('/').next().is_some_and(|it| it.matches('.').count() > 1));
        for (name, param) in names.iter().filter_map(|name| Some((name, params.get(*name)?))) {
            let is_label = param.r#type == ParamType::Subdomain && param.required && !param.list;
            let fault = if !param.r#type.is_inert() {
                "only a subdomain, a slug or a flag can be part of a longer text"
            } else if is_in_host && !(is_label && is_under_domain) {
                "a host takes only a required subdomain, before a fixed domain"
            } else {
                used.push(*name);
                continue;
            };
            return Err(Error::config(format!("params.{name}: {fault}")));
        }
    }
    Ok(used)
}

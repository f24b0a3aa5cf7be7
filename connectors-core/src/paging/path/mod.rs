//! JSONPath over the text of JSON, with a bound on its work.
//!
//! `serde_json_path` would be one call, but it cannot run a path that a model wrote. It reads only
//! `Value`s, which round long numbers. And a query can be neither stopped nor looked into first, so
//! a short one such as `$[*,*,*][*,*,*]…` takes time and memory without bound.

mod parse;

use std::cmp::Ordering;

use self::parse::{Operand, Segment, Selector, Test, parse};
use super::json::{Children, outline};
use crate::error::invalid;
use crate::text::has_same_digits;
use crate::{Error, ErrorKind, Result};

/// A path may read its document this many times over, and this many bytes besides.
const PASSES: usize = 24;
const SPARE_BYTES: usize = 4 << 20;
/// What a node that is listed counts for, in bytes read.
const NODE_COST: usize = 16;
/// And each byte of the answer, or that a pattern is tried on.
const DEAR_BYTE: usize = 4;

pub(super) fn is_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '-'
}

/// What `path` matches in `json`: the value itself if it can match only one, else an array.
pub(super) fn select(json: &str, path: &str) -> Result<String> {
    let missing = || invalid(&format!("nothing is at this `path`.{}", outline(json)));
    find(json, path)?.json().ok_or_else(missing)
}

/// What a path has matched.
pub(crate) struct Found<'a> {
    pub(crate) nodes: Vec<&'a str>,
    is_singular: bool,
}

impl Found<'_> {
    /// The value itself if the path can match only one, else an array.
    pub(crate) fn json(&self) -> Option<String> {
        match self.is_singular {
            true => self.nodes.first().map(|&only| only.to_owned()),
            false => Some(format!("[{}]", self.nodes.join(","))),
        }
    }
}

pub(crate) fn find<'a>(json: &'a str, path: &str) -> Result<Found<'a>> {
    let segments = parse(path)?;
    let mut walk = Walk { fuel: json.len().saturating_mul(PASSES).saturating_add(SPARE_BYTES) };
    let found = walk.follow(json, &segments)?;
    found.iter().try_for_each(|node| walk.spend(node.len() * DEAR_BYTE))?;
    let is_singular = |it: &Segment| {
        !it.descends && matches!(it.selectors.as_slice(), [Selector::Name(_) | Selector::Index(_)])
    };
    Ok(Found { nodes: found, is_singular: segments.iter().all(is_singular) })
}

struct Walk {
    fuel: usize,
}

impl Walk {
    fn spend(&mut self, cost: usize) -> Result<()> {
        let message = "this `path` takes too much work; name more of the way, and use `..` less";
        let left = self.fuel.checked_sub(cost);
        self.fuel = left.ok_or_else(|| Error::new(ErrorKind::LimitExceeded, message))?;
        Ok(())
    }

    fn follow<'a>(&mut self, from: &'a str, segments: &[Segment]) -> Result<Vec<&'a str>> {
        let mut nodes = vec![from];
        for Segment { descends, selectors } in segments {
            let mut stack: Vec<_> = nodes.drain(..).rev().collect();
            while let Some(node) = stack.pop() {
                let Some(children) = Children::of(node) else { continue };
                let values = children.values();
                self.spend(node.len() + values.len() * NODE_COST)?;
                for selector in selectors {
                    let picked = self.pick(selector, &children, &values)?;
                    self.spend(1 + picked.len() * NODE_COST)?;
                    nodes.extend(picked);
                }
                stack.extend(values.into_iter().rev().filter(|_| *descends));
            }
        }
        Ok(nodes)
    }

    fn pick<'a>(
        &mut self,
        selector: &Selector,
        children: &Children<'a>,
        values: &[&'a str],
    ) -> Result<Vec<&'a str>> {
        let length = values.len() as i64;
        let from_start = |index: i64| if index < 0 { index + length } else { index };
        let item = |index: i64| values.get(usize::try_from(index).ok()?).copied();
        Ok(match (selector, children) {
            (Selector::All, _) => values.to_vec(),
            (Selector::Name(name), Children::Members(members)) => {
                Vec::from_iter(members.get(name).map(|&value| value.get()))
            }
            (Selector::Index(index), Children::Items(_)) => {
                Vec::from_iter(item(from_start(*index)))
            }
            (&Selector::Slice { start, end, step }, Children::Items(_)) if step != 0 => {
                let (start, end) = (start.map(from_start), end.map(from_start));
                let stride = usize::try_from(step.unsigned_abs()).unwrap_or(usize::MAX);
                if step > 0 {
                    let range = start.unwrap_or(0).max(0)..end.unwrap_or(length).min(length);
                    range.step_by(stride).filter_map(item).collect()
                } else {
                    let first = start.unwrap_or(length).min(length - 1);
                    let range = end.unwrap_or(-1).clamp(-1, length) + 1..=first;
                    range.rev().step_by(stride).filter_map(item).collect()
                }
            }
            (Selector::Filter(test), _) => {
                let mut passed = Vec::new();
                for &value in values {
                    passed.extend(self.holds(test, value)?.then_some(value));
                }
                passed
            }
            _ => Vec::new(),
        })
    }

    fn holds(&mut self, test: &Test, node: &str) -> Result<bool> {
        self.spend(1)?;
        Ok(match test {
            Test::Any(tests) => self.has(true, tests, node)?,
            Test::All(tests) => !self.has(false, tests, node)?,
            Test::Not(test) => !self.holds(test, node)?,
            Test::Exists(operand) => self.value(operand, node)?.is_some(),
            Test::Compare(left, orders, right) => {
                let order = match (self.value(left, node)?, self.value(right, node)?) {
                    (Some(left), Some(right)) => compare(left, right),
                    (left, right) => (left == right).then_some(Ordering::Equal),
                };
                order.is_some_and(|order| orders.contains(&order))
            }
            Test::Matches(operand, regex) => {
                let text = self.value(operand, node)?.and_then(string);
                self.spend(text.as_ref().map_or(0, String::len) * DEAR_BYTE)?;
                text.is_some_and(|text| regex.is_match(&text))
            }
        })
    }

    /// Whether one of `tests` has this verdict.
    fn has(&mut self, verdict: bool, tests: &[Test], node: &str) -> Result<bool> {
        for test in tests {
            if self.holds(test, node)? == verdict {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn value<'a>(&mut self, operand: &'a Operand, node: &'a str) -> Result<Option<&'a str>> {
        let value = match operand {
            Operand::Literal(json) => return Ok(Some(json)),
            Operand::Path(segments) => self.follow(node, segments)?.first().copied(),
        };
        self.spend(value.map_or(0, str::len)).map(|()| value)
    }
}

fn string(json: &str) -> Option<String> {
    serde_json::from_str(json).ok()
}

/// Two long numbers never pass for one, though a double cannot tell them apart.
fn compare(left: &str, right: &str) -> Option<Ordering> {
    if left == right {
        Some(Ordering::Equal)
    } else if left.starts_with('"') {
        Some(string(left)?.cmp(&string(right)?))
    } else if let (Ok(left), Ok(right)) = (left.parse::<i128>(), right.parse::<i128>()) {
        Some(left.cmp(&right))
    } else {
        let order = left.parse::<f64>().ok()?.partial_cmp(&right.parse().ok()?)?;
        (order.is_ne() || has_same_digits(left, right)).then_some(order)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_path_gives_json_or_an_error(
            path in r#"\$(\.a|\.\.|\.\*|\[\??|\]|\[-?[0-3]?:-?[0-3]?:-?[0-2]\]|\[\?@\.a[<>]1\]|[@(),!'"\\é1]|==){0,6}"#,
        ) {
            match select(r#"{"a":[1,{"a":2},[3,"é"]]}"#, &path) {
                Ok(found) => prop_assert!(serde_json::from_str::<serde_json::Value>(&found).is_ok()),
                Err(error) => prop_assert_eq!(error.kind(), ErrorKind::InvalidArguments),
            }
        }
    }
}

//! The syntax of a path.

use std::cmp::Ordering;

use regex::{Regex, RegexBuilder};
use serde_json::Value;

use super::is_name;
use crate::error::invalid;
use crate::{Error, Result, nearest};

const MAX_BYTES: usize = 1000;
const MAX_NESTING: usize = 16;
const MAX_REGEX_BYTES: usize = 1 << 18;

pub(super) struct Segment {
    /// Whether it applies at every depth, as `..` does.
    pub(super) descends: bool,
    pub(super) selectors: Vec<Selector>,
}

pub(super) enum Selector {
    Name(String),
    Index(i64),
    Slice { start: Option<i64>, end: Option<i64>, step: i64 },
    All,
    Filter(Test),
}

pub(super) enum Test {
    Any(Vec<Test>),
    All(Vec<Test>),
    Not(Box<Test>),
    Exists(Operand),
    /// Holds if the two are in one of these orders.
    Compare(Operand, &'static [Ordering], Operand),
    Matches(Operand, Regex),
}

pub(super) enum Operand {
    /// As JSON.
    Literal(String),
    /// From `@`.
    Path(Vec<Segment>),
}

pub(super) fn parse(path: &str) -> Result<Vec<Segment>> {
    if path.len() > MAX_BYTES {
        return Err(invalid(&format!("`path` may have {MAX_BYTES} bytes")));
    }
    let mut parser = Parser { rest: path, nesting: 0 };
    parser.expect("$")?;
    let segments = parser.segments()?;
    if parser.rest.trim().is_empty() { Ok(segments) } else { Err(parser.expected("`.` or `[`")) }
}

struct Parser<'a> {
    rest: &'a str,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn segments(&mut self) -> Result<Vec<Segment>> {
        let mut segments = Vec::new();
        loop {
            let descends = self.eat("..");
            let selectors = if self.eat("[") {
                let selectors = self.list(",", Self::selector)?;
                self.expect("]")?;
                selectors
            } else if !descends && !self.eat(".") {
                return Ok(segments);
            } else if self.eat("*") {
                vec![Selector::All]
            } else {
                match self.take(is_name) {
                    "" => return Err(self.expected("a name")),
                    name => vec![Selector::Name(name.to_owned())],
                }
            };
            segments.push(Segment { descends, selectors });
        }
    }

    fn selector(&mut self) -> Result<Selector> {
        if self.eat("*") {
            return Ok(Selector::All);
        } else if self.eat("?") {
            return self.test().map(Selector::Filter);
        } else if let Some(name) = self.string()? {
            return Ok(Selector::Name(name));
        }
        let start = self.integer()?;
        if !self.eat(":") {
            let expected = || self.expected("a quoted name, an index, a slice, `*` or `?`");
            return start.map(Selector::Index).ok_or_else(expected);
        }
        let end = self.integer()?;
        let step = if self.eat(":") { self.integer()? } else { None };
        Ok(Selector::Slice { start, end, step: step.unwrap_or(1) })
    }

    fn test(&mut self) -> Result<Test> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(invalid(&format!("`path` may nest {MAX_NESTING} deep")));
        }
        let any = self.list("||", |this| this.list("&&", Self::term).map(Test::All))?;
        self.nesting -= 1;
        Ok(Test::Any(any))
    }

    fn term(&mut self) -> Result<Test> {
        let is_negated = self.eat("!");
        let test = if self.eat("(") {
            let test = self.test()?;
            self.expect(")")?;
            test
        } else if self.eat("search(") {
            self.matches(|pattern| pattern)?
        } else if self.eat("match(") {
            self.matches(|pattern| format!("^(?:{pattern})$"))?
        } else {
            self.comparison()?
        };
        Ok(if is_negated { Test::Not(Box::new(test)) } else { test })
    }

    fn matches(&mut self, finish: fn(String) -> String) -> Result<Test> {
        let subject = self.operand()?;
        self.expect(",")?;
        let pattern = self.string()?.ok_or_else(|| self.expected("a quoted pattern"))?;
        let regex = RegexBuilder::new(&finish(pattern)).size_limit(MAX_REGEX_BYTES).build();
        let regex = regex.map_err(|error| invalid(&format!("`path`: {error}")))?;
        self.expect(")").map(|()| Test::Matches(subject, regex))
    }

    fn comparison(&mut self) -> Result<Test> {
        use Ordering::{Equal, Greater, Less};
        const SIGNS: [(&str, &[Ordering]); 5] = [
            ("==", &[Equal]),
            ("<=", &[Less, Equal]),
            (">=", &[Greater, Equal]),
            ("<", &[Less]),
            (">", &[Greater]),
        ];
        let left = self.operand()?;
        if self.eat("!=") {
            return Ok(Test::Not(Box::new(Test::Compare(left, &[Equal], self.operand()?))));
        }
        match SIGNS.into_iter().find(|(sign, _)| self.eat(sign)) {
            Some((_, orders)) => Ok(Test::Compare(left, orders, self.operand()?)),
            None if matches!(left, Operand::Path(_)) => Ok(Test::Exists(left)),
            None => Err(self.expected("a comparison")),
        }
    }

    fn operand(&mut self) -> Result<Operand> {
        if self.eat("@") {
            return self.segments().map(Operand::Path);
        } else if let Some(text) = self.string()? {
            return Ok(Operand::Literal(Value::from(text).to_string()));
        }
        let fault = self.expected("`@`, a string, a number, `true`, `false` or `null`");
        let word = self.take(|it| it.is_ascii_alphanumeric() || "+-.".contains(it));
        serde_json::from_str::<Value>(word).map(|_| Operand::Literal(word.into())).or(Err(fault))
    }

    /// In either kind of quotes, with JSON's escapes.
    fn string(&mut self) -> Result<Option<String>> {
        let Some(quote) = ["'", "\""].into_iter().find(|it| self.eat(it)) else { return Ok(None) };
        let (mut json, mut letters) = (String::from('"'), self.rest.chars());
        loop {
            match letters.next() {
                None => return Err(self.expected("a closing quote")),
                Some(letter) if quote.starts_with(letter) => break,
                Some('"') => json.push_str("\\\""),
                Some('\\') => match letters.next() {
                    Some('\'') => json.push('\''),
                    escaped => json.extend(['\\'].into_iter().chain(escaped)),
                },
                Some(letter) => json.push(letter),
            }
        }
        json.push('"');
        let text = serde_json::from_str(&json).map_err(|_| self.expected("JSON's escapes"))?;
        self.rest = letters.as_str();
        Ok(Some(text))
    }

    fn integer(&mut self) -> Result<Option<i64>> {
        match self.take(|it| it.is_ascii_digit() || it == '-') {
            "" => Ok(None),
            digits => digits.parse().map(Some).map_err(|_| self.expected("a smaller integer")),
        }
    }

    fn list<T>(&mut self, between: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(between) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn take(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest.trim_start();
        let (taken, rest) = rest.split_at(rest.find(|it| !is_wanted(it)).unwrap_or(rest.len()));
        self.rest = rest;
        taken
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, what: &str) -> Error {
        let place = match self.rest.trim() {
            "" => "its end".to_owned(),
            rest => format!("`{}`", nearest::short(rest)),
        };
        invalid(&format!(
            "`path` needs {what} at {place}; it is a JSONPath, such as $.items[0:5].id"
        ))
    }
}

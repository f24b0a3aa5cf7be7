//! The keywords that bound or describe one value, and which providers take each.

use serde_json::Value;

use super::node::Types;
use crate::Provider;

/// The formats that strict mode knows everywhere.
const FORMATS: [&str; 9] =
    ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];

/// A keyword, the types that it applies to, and whether a value is valid for it.
type Facet = (&'static str, Types, fn(&Value) -> bool);

const FACETS: [Facet; 18] = [
    ("default", Types::ANY, |_| true),
    ("deprecated", Types::ANY, |it| it == true),
    ("examples", Types::ANY, Value::is_array),
    ("format", Types::STRING, Value::is_string),
    ("pattern", Types::STRING, Value::is_string),
    ("minLength", Types::STRING, Value::is_u64),
    ("maxLength", Types::STRING, Value::is_u64),
    ("contentEncoding", Types::STRING, Value::is_string),
    ("minimum", Types::NUMBER, Value::is_number),
    ("maximum", Types::NUMBER, Value::is_number),
    ("exclusiveMinimum", Types::NUMBER, Value::is_number),
    ("exclusiveMaximum", Types::NUMBER, Value::is_number),
    ("multipleOf", Types::NUMBER, |it| it.as_f64().is_some_and(|it| it > 0.0)),
    ("minItems", Types::ARRAY, Value::is_u64),
    ("maxItems", Types::ARRAY, Value::is_u64),
    ("uniqueItems", Types::ARRAY, |it| it == true),
    ("minProperties", Types::OBJECT, Value::is_u64),
    ("maxProperties", Types::OBJECT, Value::is_u64),
];

/// The keyword, if it is a facet and its value is valid.
pub(super) fn recognise(keyword: &str, value: &Value) -> Option<&'static str> {
    FACETS.iter().find(|(name, _, is_valid)| *name == keyword && is_valid(value)).map(|it| it.0)
}

/// The types that `keyword` applies to.
pub(super) fn scope(keyword: &str) -> Types {
    FACETS.iter().find(|(name, ..)| *name == keyword).map_or(Types::ANY, |it| it.1)
}

/// Whether the provider takes this as a keyword. If not, it goes into the description.
pub(super) fn is_taken(provider: Provider, strict: bool, keyword: &str, value: &Value) -> bool {
    let text = value.as_str().unwrap_or_default();
    match keyword {
        _ if provider == Provider::Gemini => {
            matches!(keyword, "minimum" | "maximum" | "minItems" | "maxItems")
        }
        "pattern" => is_portable(text),
        _ if !strict => true,
        "format" => FORMATS.contains(&text) || (text == "uri" && !provider.is_openai()),
        "minItems" | "maxItems" if provider.is_openai() => true,
        "minItems" => value == 0 || value == 1,
        "default" => !provider.is_openai(),
        _ => provider.is_openai() && scope(keyword) == Types::NUMBER,
    }
}

/// Whether a pattern is valid, and within what every provider's engine reads.
fn is_portable(pattern: &str) -> bool {
    let after = |mark| pattern.split(mark).skip(1);
    let is_plain_escape = |rest: &str| {
        !rest.starts_with(|c: char| c.is_ascii_alphanumeric() && !"dDwWsSnrt".contains(c))
    };
    let is_short_repeat = |rest: &str| {
        let counts = rest.split('}').next().unwrap_or_default();
        counts.split(',').all(|count| count.len() <= 2) && !counts.starts_with(',')
    };
    after("\\").all(is_plain_escape)
        && after("(?").all(|rest| rest.starts_with(':'))
        && after("{").all(is_short_repeat)
        && !pattern.contains("[[")
        // The parser refuses lookaround and backreferences too.
        && regex_syntax::ast::parse::Parser::new().parse(pattern).is_ok()
}

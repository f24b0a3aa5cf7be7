//! Makes up a value for a schema: all that it requires, every parameter group and a body.

use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::{Map, Value, json};

const MAX_DEPTH: usize = 24;

pub(crate) fn of(input: &Value) -> Value {
    let mut arguments = value(input, vec![input], 0);
    for (group, schema) in input["properties"].as_object().unwrap() {
        arguments[group] = value(input, vec![schema], 0);
    }
    // An empty object would leave its place in the path empty.
    let some = json!({"minProperties": 1});
    for (name, schema) in
        input["properties"]["path"]["properties"].as_object().into_iter().flatten()
    {
        arguments["path"][name] = value(input, vec![schema, &some], 1);
    }
    arguments
}

/// A value that fits all of `schemas`, taking the first of any alternatives.
fn value<'a>(root: &'a Value, mut schemas: Vec<&'a Value>, depth: usize) -> Value {
    let mut next = 0;
    while let Some(&schema) = schemas.get(next) {
        let target = schema["$ref"].as_str().and_then(|to| root.pointer(to.strip_prefix('#')?));
        for inner in list(&schema["allOf"]).chain(target).chain(schema["anyOf"].get(0)) {
            if !schemas.iter().any(|seen| std::ptr::eq(*seen, inner)) {
                schemas.push(inner);
            }
        }
        next += 1;
    }
    let all = |keyword: &'static str| schemas.iter().filter_map(move |schema| schema.get(keyword));
    let count = |keyword| all(keyword).filter_map(Value::as_u64).map(|count| count as usize);
    let is_shared = |option: &&Value| all("enum").all(|it| list(it).any(|other| other == *option));
    let options = || all("enum").flat_map(list).filter(is_shared);
    let option = options().find(|it| !it.is_null() && *it != "").or_else(|| options().next());
    if let Some(fixed) = all("const").next().or(option) {
        return fixed.clone();
    }
    let implied = all("properties").chain(all("required")).next().map(|_| "object");
    match all("type").find_map(|it| it.as_str().or(it[0].as_str())).or(implied) {
        _ if depth > MAX_DEPTH => Value::Null,
        Some("null") => Value::Null,
        Some("boolean") => json!(true),
        Some("integer" | "number") => number(&schemas),
        Some("array") => {
            // Deep down it is empty, which ends a type that holds a list of itself.
            let length = count("minItems").max().unwrap_or(usize::from(depth < 3));
            vec![value(root, all("items").collect(), depth + 1); length].into()
        }
        Some("object") => {
            let mut names =
                Vec::from_iter(all("required").flat_map(list).filter_map(Value::as_str));
            let declared = all("properties").filter_map(Value::as_object).flat_map(Map::keys);
            let spare =
                declared.map(String::as_str).chain(["key"]).filter(|it| !names.contains(it));
            let missing = count("minProperties").max().unwrap_or(0).saturating_sub(names.len());
            names.extend(Vec::from_iter(spare.take(missing)));
            let member = |name| {
                let of =
                    |it: &&'a Value| it["properties"].get(name).or(it.get("additionalProperties"));
                (name, value(root, schemas.iter().filter_map(of).collect(), depth + 1))
            };
            names.into_iter().map(member).collect()
        }
        _ if all("contentEncoding").any(|it| it == "base64") => json!("AAAA"),
        _ => {
            let min = count("minLength").max().unwrap_or(0).max(1);
            let max = count("maxLength").min().unwrap_or(usize::MAX);
            let plain = "7".repeat(min.max(4).min(max));
            let pattern = all("pattern").find_map(Value::as_str);
            pattern.and_then(|pattern| matching(pattern, min, max)).unwrap_or(plain).into()
        }
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn number(schemas: &[&Value]) -> Value {
    let all = |keyword: &'static str| schemas.iter().filter_map(move |it| it[keyword].as_f64());
    let low = all("minimum").chain(all("exclusiveMinimum").map(|it| it + 1.0)).fold(1.0, f64::max);
    let step = all("multipleOf").next().filter(|step| *step > 1.0).unwrap_or(1.0);
    let highs = all("maximum").chain(all("exclusiveMaximum").map(|it| it - 0.5));
    let number = highs.fold((low / step).ceil() * step, f64::min);
    if number.fract() == 0.0 { json!(number as i64) } else { json!(number) }
}

fn matching(pattern: &str, min: usize, max: usize) -> Option<String> {
    // The parser knows no look-around. As a group that is never taken, it is passed over.
    let openers = ["(?!", "(?=", "(?<!", "(?<="];
    let plain = openers.iter().fold(pattern.to_owned(), |it, opener| it.replace(opener, "(\u{1}"));
    let hir = regex_syntax::parse(&plain).ok()?;
    let validator = jsonschema::validator_for(&json!({"pattern": pattern})).ok()?;
    let attempts = [1, min, 0].into_iter().chain(2..40).map(|repeats| {
        let text = spell(&hir, repeats);
        format!("{text:a<min$}")
    });
    attempts
        .into_iter()
        .find(|text| text.chars().count() <= max && validator.is_valid(&json!(text)))
}

fn spell(hir: &Hir, repeats: usize) -> String {
    match hir.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into_owned(),
        HirKind::Class(Class::Unicode(class)) => {
            let has =
                |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
            let first = class.iter().map(|range| range.start());
            "aA1".chars().chain('!'..='~').chain(first).find(has).into_iter().collect()
        }
        HirKind::Repetition(it) => {
            let times = repeats.clamp(it.min as usize, it.max.unwrap_or(u32::MAX) as usize);
            spell(&it.sub, repeats.min(2)).repeat(times)
        }
        HirKind::Capture(group) => Some(spell(&group.sub, repeats))
            .filter(|it| !it.starts_with('\u{1}'))
            .unwrap_or_default(),
        HirKind::Concat(parts) => parts.iter().map(|part| spell(part, repeats)).collect(),
        HirKind::Alternation(options) => options
            .iter()
            .map(|it| spell(it, repeats))
            .find(|it| !it.is_empty())
            .unwrap_or_default(),
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => String::new(),
    }
}

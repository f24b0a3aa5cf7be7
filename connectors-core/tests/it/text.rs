//! Long numbers in JSON text.

use connectors_core::text::{Long, parse_exact, with_numbers_quoted};
use proptest::prelude::*;
use serde::de::IgnoredAny;
use serde_json::json;

const ALL: [Long; 3] = [Long::Integers, Long::Numbers, Long::ForDoubles];

#[test]
fn a_number_is_quoted_only_if_it_would_change() {
    for (number, quoted) in [
        ("9007199254740992", [false, false, false]),
        ("0.30000000000000004", [false, false, false]),
        ("1.50000000000000000000", [false, false, false]),
        ("1000000000000000000000000", [false, false, false]),
        ("-2.5E+300", [false, false, false]),
        ("-9007199254740993", [false, false, true]),
        ("18446744073709551615", [false, false, true]),
        ("0.12345678901234567890", [false, true, true]),
        ("1e-400", [false, true, true]),
        ("18446744073709551617", [true, true, true]),
        ("-9223372036854775809", [true, true, true]),
    ] {
        let text = format!(r#"{{"a": [ {number} ], "é\\": "\" {number}", "b":{number}}}"#);
        for (long, is_quoted) in ALL.into_iter().zip(quoted) {
            let value = if is_quoted { json!(number) } else { number.parse().unwrap() };
            let expected = json!({"a": [value], "é\\": format!("\" {number}"), "b": value});
            assert_eq!(parse_exact(&text, long).unwrap(), expected, "{long:?}");
        }
    }
}

proptest! {
    #![proptest_config(crate::providers::seeded(2048))]

    #[test]
    fn quoting_neither_makes_nor_breaks_json(
        text in r#"[\[{]?([-.e0"\\é:, ]|123456789012345678901|:1|"a":){1,4}[\]}]?"#,
    ) {
        let is_json = |text: &str| serde_json::from_str::<IgnoredAny>(text).is_ok();
        for long in ALL {
            prop_assert_eq!(is_json(&with_numbers_quoted(&text, long)), is_json(&text));
        }
    }
}

//! What the scrubber removes, and what it leaves.

use std::borrow::Cow;

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;
use url::form_urlencoded;

use crate::auth::{Scrubber, Secret};
use crate::{Content, Error, Output};

const LONG: &str = "canary/0123456789";

fn scrubber(secrets: &[&str]) -> Scrubber {
    Scrubber::new(secrets.iter().copied().map(Secret::from))
}

fn json_escaped(text: &str) -> String {
    let quoted = json!(text).to_string();
    quoted.get(1..quoted.len() - 1).unwrap().to_owned()
}

fn percent_encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..crate::seeded() })]

    #[test]
    fn every_spelling_goes_whole(secret in r#"[!-~][ -~\n\té😀]{4,24}[a-z"/+=%]"#) {
        let scrubber = scrubber(&[&secret]);
        for spelling in [
            secret.clone(),
            percent_encoded(&secret),
            percent_encoded(&secret).replace('%', "%25"),
            form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
            json_escaped(&secret),
            json_escaped(&json_escaped(&secret)),
            STANDARD.encode(&secret),
            URL_SAFE_NO_PAD.encode(&secret),
            percent_encoded(&STANDARD.encode(&secret)),
        ] {
            prop_assert!(spelling.len() <= scrubber.longest());
            let echo = format!("« {spelling} »");
            prop_assert_eq!(scrubber.text(&echo), "« [redacted] »", "{}", spelling);
        }
    }

    #[test]
    fn base64_is_found_at_any_alignment(
        secret in "[!-~]{8,24}",
        before in vec(any::<u8>(), 0..6),
        after in vec(any::<u8>(), 0..6),
    ) {
        let scrubber = scrubber(&[&secret]);
        let blob = [&before, secret.as_bytes(), &after].concat();
        for encoded in [STANDARD.encode(&blob), URL_SAFE_NO_PAD.encode(&blob)] {
            let left = scrubber.text(&encoded).replace(Secret::REDACTED, "");
            prop_assert!(encoded.len() - left.len() >= secret.len() * 4 / 3 - 1, "{}", left);
        }
    }
}

#[test]
fn other_encoders_habits_are_known() {
    let scrubber = scrubber(&["a/b&é😀z"]);
    for echo in ["a%2fb%26%c3%a9%f0%9f%98%80z", "a/b%26é😀z", r"a\/b\u0026\u00E9\ud83d\ude00z"] {
        assert_eq!(scrubber.text(echo), "[redacted]", "{echo}");
    }
}

#[test]
fn clean_text_is_not_copied() {
    assert!(Scrubber::default().is_empty() && scrubber(&["", " "]).is_empty());
    for scrubber in [Scrubber::default(), scrubber(&[""]), scrubber(&[LONG])] {
        assert!(matches!(scrubber.text("nothing here"), Cow::Borrowed("nothing here")));
    }
}

#[test]
fn a_secret_that_begins_with_another_goes_whole() {
    assert_eq!(scrubber(&["abcd", "abcdefgh"]).text("abcdefgh abcd"), "[redacted] [redacted]");
}

#[test]
fn a_secret_the_size_of_a_key_file_is_found() {
    let secret: String = (0..2000).map(|number| format!("{number:x}/")).collect();
    assert_eq!(scrubber(&[&secret]).text(&format!("key {secret}.")), "key [redacted].");
}

#[test]
fn a_very_short_secret_does_not_shred_words() {
    let error = scrubber(&["e"]).error(Error::config("the server refused e").before_running());
    assert_eq!(error, Error::config("the server refused [redacted]").before_running());
}

#[test]
fn short_secrets_go_only_from_failures() {
    let scrubber = scrubber(&["1234567", "abcdefgh"]);
    let (mut success, mut failure) =
        (Output::text("1234567 abcdefgh"), Output::failed("1234567 abcdefgh"));
    scrubber.output(&mut success);
    scrubber.output(&mut failure);
    assert_eq!(success.to_text(), "1234567 [redacted]");
    assert_eq!(failure.to_text(), "[redacted] [redacted]");
}

#[test]
fn data_loses_secrets_from_keys_and_numbers() {
    let mut data = json!({LONG: [LONG, 12345678, 7, "pin", null]});
    scrubber(&[LONG, "12345678", "pin"]).data(&mut data);
    assert_eq!(data, json!({"[redacted]": ["[redacted]", "[redacted]", 7, "pin", null]}));
}

#[test]
fn every_part_of_an_output_is_scrubbed() {
    let output = |key: &str| -> Output {
        let blob = STANDARD.encode([b"\xff\x00", key.as_bytes(), b"\x01"].concat());
        serde_json::from_value(json!({
            "content": [
                {"type": "text", "text": key, "_meta": {key: key}},
                {"type": "image", "data": blob, "mimeType": key},
                {"type": "audio", "data": format!("not base64: {key}"), "mimeType": "audio/wav"},
                {"type": "resource", "resource": {"uri": key, "text": key, "blob": blob, "note": key}},
                {"type": "resource_link", "uri": key, "name": key, "title": key},
                {"type": "hologram", "frames": [key]},
            ],
            "structuredContent": {"key": key},
        }))
        .unwrap()
    };
    let mut echoed = output(LONG);
    scrubber(&[LONG]).output(&mut echoed);
    assert_eq!(echoed, output(Secret::REDACTED));
}

#[test]
fn media_without_a_secret_is_untouched() {
    let image = Content::bytes("a.png", "image/png", b"\x89PNG\x00zq\x00\xff");
    let mut output = Output { is_error: true, ..Output::new([image.clone()]) };
    scrubber(&["zq", LONG]).output(&mut output);
    assert_eq!(output.content, [image]);
}

#[test]
fn a_cut_never_leaves_half_a_secret() {
    let (scrubber, text) = (scrubber(&[LONG]), format!("{LONG} - {LONG} - {LONG}"));
    for length in 0..=text.len() {
        let head = scrubber.head(text.as_bytes(), length);
        assert_eq!(head.replace(Secret::REDACTED, "").replace([' ', '-'], ""), "", "{head}");
    }
}

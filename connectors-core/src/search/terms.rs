//! From prose and identifiers to the terms that are compared.

use rust_stemmers::{Algorithm, Stemmer};

/// Anything longer is a hash or encoded data, and is compared as it stands.
const MAX_STEMMED_BYTES: usize = 32;

/// English function words, in order.
#[rustfmt::skip]
const STOP_WORDS: &[&str] = &[
    "a", "about", "after", "again", "all", "also", "am", "an", "and", "any", "are", "as", "at",
    "be", "because", "been", "before", "being", "between", "both", "but", "by", "can", "could",
    "did", "do", "does", "doing", "during", "each", "for", "from", "had", "has", "have", "having",
    "he", "her", "here", "him", "his", "how", "i", "if", "in", "into", "is", "it", "its", "just",
    "may", "me", "might", "more", "most", "must", "my", "no", "nor", "not", "of", "on", "once",
    "only", "or", "other", "our", "out", "over", "own", "please", "s", "shall", "she", "should",
    "so", "some", "such", "t", "than", "that", "the", "their", "them", "then", "there", "these",
    "they", "this", "those", "through", "to", "too", "until", "up", "us", "very", "was", "we",
    "were", "what", "when", "where", "which", "while", "who", "whom", "whose", "why", "will",
    "with", "would", "you", "your",
];

/// What a term is to the text that it came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// One of its words.
    Word,
    /// Two neighbours as one, so that `github` finds `GitHub`.
    Pair,
    /// A function word. It is kept, since `/me` and `signIn` depend on theirs.
    Stop,
}

/// The stretches of letters and digits in `text`.
pub(super) fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|run| !run.is_empty())
}

/// The words of one of the [`runs`], and then each pair of neighbours, as they are spelt.
pub(super) fn split(run: &str) -> impl Iterator<Item = (&str, Role)> {
    let inner = run
        .chars()
        .zip(run.char_indices().skip(1))
        .filter_map(|(before, (at, _))| begins_word(before, run.get(at..)?).then_some(at));
    let bounds = Vec::from_iter([0].into_iter().chain(inner).chain([run.len()]));
    let count = bounds.len();
    let spans = [(1, Role::Word), (2, Role::Pair)]
        .into_iter()
        .flat_map(move |(width, role)| (width..count).map(move |end| (end - width, end, role)));
    spans.filter_map(move |(start, end, role)| {
        Some((run.get(*bounds.get(start)?..*bounds.get(end)?)?, role))
    })
}

/// The form in which a word is compared, and its role, which may turn out to be [`Role::Stop`].
pub(super) fn normalise(word: &str, role: Role) -> (String, Role) {
    let word = word.to_lowercase();
    if STOP_WORDS.binary_search(&word.as_str()).is_ok() {
        (word, Role::Stop)
    } else if word.len() <= MAX_STEMMED_BYTES && word.is_ascii() {
        (Stemmer::create(Algorithm::English).stem(&word).into_owned(), role)
    } else {
        (word, role)
    }
}

/// Splits `listHTTPRoutes2` into `list`, `HTTP`, `Routes` and `2`.
fn begins_word(before: char, rest: &str) -> bool {
    let mut rest = rest.chars();
    let Some(first) = rest.next() else { return false };
    if is_unspaced(before) || is_unspaced(first) || before.is_numeric() != first.is_numeric() {
        return true;
    }
    let ends_acronym = match rest.next() {
        // The `D` of `IDs` begins nothing.
        Some('s') => rest.next().is_some_and(char::is_lowercase),
        second => second.is_some_and(char::is_lowercase),
    };
    first.is_uppercase() && (!before.is_uppercase() || ends_acronym)
}

/// Whether its script joins words without spaces. Each such letter is a word, and so is each pair.
fn is_unspaced(letter: char) -> bool {
    matches!(letter,
        '\u{0E00}'..='\u{0EFF}' // Thai, Lao
        | '\u{1000}'..='\u{109F}' // Myanmar
        | '\u{1780}'..='\u{17FF}' // Khmer
        | '\u{3005}'..='\u{9FFF}' // Kana, Han
        | '\u{AC00}'..='\u{D7AF}' // Hangul, whose particles join their nouns
        | '\u{F900}'..='\u{FAFF}'
        | '\u{20000}'..='\u{3FFFF}'
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn with_role(role: Role, text: &str) -> Vec<String> {
        let terms = runs(text).flat_map(split).map(|(word, role)| normalise(word, role));
        terms.filter(|(_, it)| *it == role).map(|(term, _)| term).collect()
    }

    #[test]
    fn identifiers_split_into_stems() {
        for (text, expected) in [
            ("listHTTPRoutes2", "list http rout 2"),
            ("GET /orders/{order_id}", "get order order id"),
            ("userIDsOfTeam", "user id team"),
            ("APIUsage", "api usag"),
            ("СписокЗаказов", "список заказов"),
            ("获取API订单", "获 取 api 订 单"),
        ] {
            assert_eq!(with_role(Role::Word, text).join(" "), expected);
        }
    }

    #[test]
    fn neighbours_also_count_as_one() {
        assert_eq!(with_role(Role::Pair, "GitHub EC2 订单表"), ["github", "ec2", "订单", "单表"]);
    }

    #[test]
    fn stop_words_are_in_order() {
        assert!(STOP_WORDS.is_sorted());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn splitting_loses_nothing(text in "(\\PC|[a-zA-Z0-9s_]){0,60}") {
            for run in runs(&text) {
                let words = split(run).filter(|(_, role)| *role == Role::Word);
                prop_assert_eq!(String::from_iter(words.map(|(word, _)| word)), run);
                prop_assert!(split(run).all(|(word, role)| !normalise(word, role).0.is_empty()));
            }
        }

        #[test]
        fn naming_styles_agree(words in prop::collection::vec("[a-z]{2,9}", 1..6)) {
            let capitalised = words.iter().map(|word| {
                let (first, rest) = word.split_at(1);
                first.to_uppercase() + rest
            });
            let prose = with_role(Role::Word, &words.join(" "));
            for name in [capitalised.collect(), words.join("_").to_uppercase(), words.join("-")] {
                prop_assert_eq!(&with_role(Role::Word, &name), &prose);
            }
        }
    }
}

//! "Did you mean" hints.

/// No name is this long, and comparing costs the product of two lengths.
const LONGEST: usize = 200;

/// `; did you mean `x`?` for the closest candidate, or nothing if none is close.
pub fn hint<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    if wrong.len() > LONGEST {
        return String::new();
    }
    let wrong = wrong.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= LONGEST)
        .map(|candidate| (similarity(&wrong, &candidate.to_lowercase()), candidate))
        .filter(|(score, _)| *score >= 0.5)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, candidate)| format!("; did you mean `{candidate}`?"))
        .unwrap_or_default()
}

fn similarity(wrong: &str, candidate: &str) -> f64 {
    let edits = strsim::normalized_damerau_levenshtein(wrong, candidate);
    // A prefix or a unit that was left off is many edits away, yet plainly meant.
    let contained = wrong.len() >= 3 && candidate.contains(wrong);
    if contained { edits.max(0.7 + edits / 10.0) } else { edits }
}

/// Outside text, cut to a length that fits in a message.
pub fn short(text: &str) -> String {
    match text.char_indices().nth(LONGEST).and_then(|(end, _)| text.get(..end)) {
        Some(start) => format!("{start}…"),
        None => text.to_owned(),
    }
}

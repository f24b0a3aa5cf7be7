//! The names and values of a query, a form or a `Cookie` header.

use connectors_core::Result;
use percent_encoding::{AsciiSet, CONTROLS, percent_encode, utf8_percent_encode};
use serde_json::Value;

use super::headers::overrides_method;
use super::invalid;
use super::values::{STRICT, document, members, pieces, text, verbatim};
use crate::endpoint::{Encoding, Style};

/// OData's `$filter` is not always recognised when encoded.
const NAME: &AsciiSet = &STRICT.remove(b'$');
/// `allowReserved`, but for the characters that would end the value or change it.
const RESERVED: &AsciiSet = &{
    let (mut set, mut rest) = (STRICT.remove(b'$'), b":/?@!'()*,=[]".as_slice());
    while let [byte, tail @ ..] = rest {
        (set, rest) = (set.remove(*byte), tail);
    }
    set
};
/// Many servers do not decode cookies, so only what a cookie cannot hold is encoded.
const COOKIE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b',').add(b';').add(b'\\');

impl Style {
    /// What stands between the items of a value that is not exploded: as it is, and in a URL.
    pub(super) fn delimiter(self) -> (&'static str, &'static str) {
        match self {
            Self::SpaceDelimited => (" ", "%20"),
            Self::PipeDelimited => ("|", "%7C"),
            Self::TabDelimited => ("\t", "%09"),
            _ => (",", ","),
        }
    }
}

/// One name and its value, not yet encoded.
pub(super) struct Pair {
    pub(super) name: String,
    pub(super) items: Vec<Vec<u8>>,
    pub(super) style: Style,
    pub(super) allow_reserved: bool,
    /// These two are for a part of a multipart body.
    pub(super) media_type: Option<String>,
    pub(super) file_name: Option<String>,
}

impl Pair {
    pub(super) fn new(name: &str, value: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.to_owned(),
            items: vec![value.into()],
            style: Style::Form,
            allow_reserved: false,
            media_type: None,
            file_name: None,
        }
    }

    fn encoded(&self, set: &'static AsciiSet) -> String {
        let items: Vec<_> =
            self.items.iter().map(|it| percent_encode(it, set).to_string()).collect();
        format!(
            "{}={}",
            utf8_percent_encode(&self.name, NAME),
            items.join(self.style.delimiter().1)
        )
    }
}

/// Pairs, and which argument wrote each.
///
/// The keys of an object become names, and the model chooses those. So no argument may write a
/// name that a server would read as another's, or it could overrule a pin.
#[derive(Default)]
pub(super) struct Pairs {
    pairs: Vec<Pair>,
    claims: Vec<Claim>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    /// The name as a lenient server reads it: `A.b[c][]` is `a_b`, `c`.
    keys: Vec<String>,
    owner: usize,
    /// Whether the spec chose this name, and not the model.
    is_declared: bool,
    name: String,
}

impl Pairs {
    /// Adds a parameter that the spec declares. Even without a value, its name is taken.
    pub(super) fn declare(
        &mut self,
        name: &str,
        value: Option<&Value>,
        encoding: &Encoding,
    ) -> Result<()> {
        self.write(name, value.unwrap_or(&Value::Null), encoding, true)
    }

    /// Takes a name that is written elsewhere.
    pub(super) fn reserve(&mut self, name: &str) {
        self.take(Vec::new(), Some(name));
    }

    /// Adds a field whose name the model may have chosen.
    pub(super) fn add(&mut self, name: &str, value: &Value, encoding: &Encoding) -> Result<()> {
        self.write(name, value, encoding, false)
    }

    /// Adds the ready pairs of one argument.
    pub(super) fn extend(&mut self, pairs: Vec<Pair>) {
        self.take(pairs, None);
    }

    fn write(&mut self, name: &str, value: &Value, how: &Encoding, declared: bool) -> Result<()> {
        let mut pairs = Vec::new();
        match (how, value) {
            (_, Value::Null) => {}
            (Encoding::Content(media_type), _) => {
                pairs.push(Pair::new(name, document(value, media_type)));
            }
            (Encoding::Styled { style: Style::DeepObject, .. }, _) => {
                nest(name, value, &mut pairs)?
            }
            (Encoding::Styled { explode: true, .. }, Value::Object(object)) => {
                for (key, value) in members(object) {
                    self.take(styled(repeat(key, value)?, how), None);
                }
                return Ok(());
            }
            (Encoding::Styled { explode: true, .. }, _) => pairs = repeat(name, value)?,
            (Encoding::Styled { .. }, _) => {
                let items =
                    Vec::from_iter(pieces(value, false, verbatim)?.into_iter().map(Vec::from));
                pairs.extend((!items.is_empty()).then(|| Pair { items, ..Pair::new(name, "") }));
            }
        }
        self.take(styled(pairs, how), declared.then_some(name));
        Ok(())
    }

    fn take(&mut self, pairs: Vec<Pair>, declared: Option<&str>) {
        let owner = self.claims.len();
        let names = declared.into_iter().chain(pairs.iter().map(|pair| pair.name.as_str()));
        self.claims.extend(names.map(|name| Claim {
            keys: keys(name),
            owner,
            is_declared: declared == Some(name),
            name: name.to_owned(),
        }));
        self.pairs.extend(pairs);
    }

    /// The pairs, unless one would be read as another argument or as the method.
    pub(super) fn finish(mut self) -> Result<Vec<Pair>> {
        let is_override =
            |pair: &&Pair| keys(&pair.name).first().is_some_and(|it| overrides_method(it));
        if let Some(pair) = self.pairs.iter().find(is_override) {
            return Err(invalid(&pair.name, "would change the method, and cannot be set"));
        }
        self.claims.sort_unstable();
        self.claims.dedup();
        // Sorted, each name comes after those that it lies within.
        let mut around: Vec<&Claim> = Vec::new();
        for claim in &self.claims {
            around.retain(|outer| claim.keys.starts_with(&outer.keys));
            let clashes =
                |it: &&&Claim| it.owner != claim.owner && !(it.is_declared && claim.is_declared);
            if let Some(outer) = around.iter().find(clashes) {
                // The other name may be a pin's, which the model is not told of.
                let chosen = if claim.is_declared { outer } else { claim };
                return Err(invalid(&chosen.name, "would be read as another parameter"));
            }
            around.push(claim);
        }
        Ok(self.pairs)
    }

    /// As a query string or a form.
    pub(super) fn into_query(self) -> Result<String> {
        let encode =
            |pair: &Pair| pair.encoded(if pair.allow_reserved { RESERVED } else { STRICT });
        Ok(self.finish()?.iter().map(encode).collect::<Vec<_>>().join("&"))
    }

    /// As the value of a `Cookie` header.
    pub(super) fn into_cookies(self) -> Result<String> {
        Ok(self.finish()?.iter().map(|pair| pair.encoded(COOKIE)).collect::<Vec<_>>().join("; "))
    }
}

fn keys(name: &str) -> Vec<String> {
    let name = name.split('\0').next().unwrap_or_default().trim().to_lowercase();
    let mut keys = name.split(['[', ']']).filter(|key| !key.is_empty());
    let first = keys.next().unwrap_or_default().replace(['.', ' '], "_");
    std::iter::once(first).chain(keys.map(str::to_owned)).collect()
}

fn styled(mut pairs: Vec<Pair>, encoding: &Encoding) -> Vec<Pair> {
    if let Encoding::Styled { style, allow_reserved, .. } = *encoding {
        for pair in &mut pairs {
            (pair.style, pair.allow_reserved) = (style, allow_reserved);
        }
    }
    pairs
}

/// `a=1&a=2` for a list of scalars. No style covers anything deeper, so that gets brackets.
pub(super) fn repeat(name: &str, value: &Value) -> Result<Vec<Pair>> {
    let mut pairs = Vec::new();
    match value.as_array().filter(|items| items.iter().all(|it| !it.is_array() && !it.is_object()))
    {
        Some(items) => items.iter().try_for_each(|item| nest(name, item, &mut pairs))?,
        None => nest(name, value, &mut pairs)?,
    }
    Ok(pairs)
}

/// `a[b][0]=c`.
fn nest(name: &str, value: &Value, pairs: &mut Vec<Pair>) -> Result<()> {
    // Every pair below repeats this name, so a long one would multiply the request's size.
    if name.len() > 512 {
        return Err(invalid(name, "is too long a name"));
    }
    match value {
        Value::Null => {}
        Value::Array(items) => {
            for (position, item) in items.iter().enumerate() {
                nest(&format!("{name}[{position}]"), item, pairs)?;
            }
        }
        Value::Object(object) => {
            for (key, value) in members(object) {
                if key.contains(['[', ']', '\0']) {
                    return Err(invalid(name, "cannot have a bracket in a key; nest the value"));
                }
                nest(&format!("{name}[{key}]"), value, pairs)?;
            }
        }
        scalar => pairs.push(Pair::new(name, &*text(scalar))),
    }
    Ok(())
}

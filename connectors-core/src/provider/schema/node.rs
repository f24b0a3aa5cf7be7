//! A schema without references, conditions or intersections, and the ways to combine two.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::mem::take;

use serde_json::Value;

/// Looking for repeats among more alternatives than this would let a large schema take minutes.
const MAX_COMPARED: usize = 32;

/// A set of JSON types.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Types(u8);

impl Types {
    pub(super) const NONE: Self = Self(0);
    pub(super) const OBJECT: Self = Self(1);
    pub(super) const ARRAY: Self = Self(2);
    pub(super) const STRING: Self = Self(4);
    pub(super) const INTEGER: Self = Self(8);
    /// Includes the integers.
    pub(super) const NUMBER: Self = Self(8 | 16);
    pub(super) const BOOLEAN: Self = Self(32);
    pub(super) const NULL: Self = Self(64);
    pub(super) const ANY: Self = Self(127);

    const NAMES: [(&str, Self); 7] = [
        ("object", Self::OBJECT),
        ("array", Self::ARRAY),
        ("string", Self::STRING),
        ("number", Self::NUMBER),
        ("integer", Self::INTEGER),
        ("boolean", Self::BOOLEAN),
        ("null", Self::NULL),
    ];

    /// A name that is not known rules nothing out.
    pub(super) fn named(name: &Value) -> Self {
        Self::NAMES.iter().find(|(known, _)| name == known).map_or(Self::ANY, |(_, types)| *types)
    }

    pub(super) fn of(value: &Value) -> Self {
        match value {
            Value::Object(_) => Self::OBJECT,
            Value::Array(_) => Self::ARRAY,
            Value::String(_) => Self::STRING,
            Value::Number(it) if it.as_f64().is_some_and(|it| it.fract() == 0.0) => Self::INTEGER,
            Value::Number(_) => Self::NUMBER,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Null => Self::NULL,
        }
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn has(self, other: Self) -> bool {
        self.and(other) == other
    }

    /// Each type with its name.
    pub(super) fn each(self) -> impl Iterator<Item = (&'static str, Self)> {
        let is_implied = move |it| it == Self::INTEGER && self.has(Self::NUMBER);
        Self::NAMES.into_iter().filter(move |(_, it)| self.has(*it) && !is_implied(*it))
    }
}

impl Default for Types {
    fn default() -> Self {
        Self::ANY
    }
}

/// The default takes any value.
#[derive(Debug, Clone, Default, PartialEq)]
pub(in crate::provider) struct Node {
    pub(super) types: Types,
    pub(super) description: Option<String>,
    /// Rules that only words can carry.
    pub(super) notes: Vec<String>,
    /// Whether it stands for more than it says, as where a schema recurses.
    pub(super) is_partial: bool,
    /// The only values that it takes.
    pub(super) choices: Option<Vec<Value>>,
    /// Bounds, formats and the like, by keyword.
    pub(super) facets: BTreeMap<&'static str, Value>,
    pub(super) properties: BTreeMap<String, Node>,
    pub(super) required: BTreeSet<String>,
    /// The values of the keys that are not listed, where the schema speaks of them.
    pub(super) others: Option<Box<Node>>,
    pub(super) items: Option<Box<Node>>,
    /// Alternatives, none of which has any of its own. A node that has them rules nothing else out.
    pub(super) forms: Vec<Node>,
}

impl Node {
    pub(super) fn of_type(types: Types) -> Self {
        Self { types, ..Self::default() }
    }

    pub(super) fn is_impossible(&self) -> bool {
        self.types() == Types::NONE
    }

    /// The types that it takes, or plainly means where it names none.
    pub(super) fn types(&self) -> Types {
        let union = |types: &mut dyn Iterator<Item = Types>| types.fold(Types::NONE, Types::or);
        match &self.choices {
            Some(choices) => {
                union(&mut choices.iter().map(Types::of).filter(|it| self.types.has(*it)))
            }
            None if !self.forms.is_empty() => union(&mut self.forms.iter().map(Self::types)),
            None if self.types != Types::ANY => self.types,
            None if !self.properties.is_empty() || self.others.is_some() => Types::OBJECT,
            None if self.items.is_some() => Types::ARRAY,
            None => Types::ANY,
        }
    }

    /// The listed keys that can be given.
    pub(super) fn fields(&self) -> impl Iterator<Item = (&String, &Self)> {
        self.properties.iter().filter(|(_, field)| !field.is_impossible())
    }

    fn has_structure(&self) -> bool {
        !self.properties.is_empty()
            || self.others.is_some()
            || self.items.is_some()
            || self.choices.is_some()
    }

    /// What any one of `nodes` takes.
    pub(super) fn any_of(nodes: impl IntoIterator<Item = Self>) -> Self {
        let mut forms: Vec<Self> = Vec::new();
        for mut node in nodes {
            let mut inner = take(&mut node.forms);
            if let Some(first) = inner.first_mut() {
                first.description = first.description.take().or(node.description);
                first.notes.append(&mut node.notes);
                first.is_partial |= node.is_partial;
            } else {
                inner.push(node);
            }
            for form in inner {
                if !form.is_impossible() && !forms.iter().take(MAX_COMPARED).any(|it| *it == form) {
                    forms.push(form);
                }
            }
        }
        match forms.len() {
            0 | 1 => forms.pop().unwrap_or(Self::of_type(Types::NONE)),
            _ => Self { forms, ..Self::default() },
        }
    }

    /// What both take, or a little more. Where they differ in words or bounds, `self` wins.
    pub(super) fn and(mut self, mut other: Self) -> Self {
        if !other.forms.is_empty() && (self.has_structure() || !self.forms.is_empty()) {
            other = other.flattened();
        }
        if other.has_structure() {
            self = self.flattened();
        }
        self.types = self.types.and(other.types);
        self.description = self.description.or(other.description);
        self.is_partial |= other.is_partial;
        other.notes.retain(|note| !self.notes.contains(note));
        self.notes.append(&mut other.notes);
        self.choices = match (self.choices, other.choices) {
            (Some(ours), Some(theirs)) => {
                let theirs: HashSet<_> = theirs.into_iter().collect();
                Some(ours.into_iter().filter(|choice| theirs.contains(choice)).collect())
            }
            (ours, theirs) => ours.or(theirs),
        };
        other.facets.append(&mut self.facets);
        self.facets = other.facets;
        join(&mut self.properties, other.properties, Self::and);
        self.required.append(&mut other.required);
        self.others = both(self.others, other.others, Self::and);
        self.items = both(self.items, other.items, Self::and);
        self.forms.append(&mut other.forms);
        if self.forms.is_empty() || self.types == Types::ANY {
            return self;
        }
        let types = take(&mut self.types);
        let narrowed = |form: Self| Self { types: form.types.and(types), ..form };
        let forms = Self::any_of(take(&mut self.forms).into_iter().map(narrowed));
        self.and(forms)
    }

    /// One node without alternatives that takes all that they do, and says in words which keys go together.
    pub(super) fn flattened(mut self) -> Self {
        let forms = take(&mut self.forms);
        let objects = || forms.iter().filter(|form| form.types().has(Types::OBJECT));
        let keys = |form: &Self| Vec::from_iter(form.required.iter().map(|key| format!("`{key}`")));
        let sets: BTreeSet<_> = objects().map(|form| keys(form).join(" and ")).collect();
        let required = objects().map(|form| form.required.clone()).reduce(|a, b| &a & &b);
        let Some(mut all) = forms.into_iter().reduce(Self::or) else { return self };
        all.required = required.unwrap_or_default();
        if sets.len() > 1 && !sets.contains("") {
            all.notes.push(format!("Give {}.", Vec::from_iter(sets).join(", or ")));
        }
        self.and(all)
    }

    fn or(mut self, other: Self) -> Self {
        let either = |a, b| Self::any_of([a, b]);
        join(&mut self.properties, other.properties, either);
        // A key that one form merely requires is described by the form that lists it.
        self.properties.values_mut().for_each(Self::drop_blank_form);
        Self {
            types: self.types.or(other.types),
            is_partial: self.is_partial || other.is_partial,
            choices: self.choices.zip(other.choices).map(|(a, b)| [a, b].concat()),
            properties: self.properties,
            others: both(self.others, other.others, either),
            items: both(self.items, other.items, either),
            ..Self::default()
        }
    }

    fn drop_blank_form(&mut self) {
        if self.forms.contains(&Self::default()) {
            let forms = take(&mut self.forms).into_iter().filter(|it| *it != Self::default());
            *self = take(self).and(Self::any_of(forms));
        }
    }
}

fn join(
    ours: &mut BTreeMap<String, Node>,
    theirs: BTreeMap<String, Node>,
    with: fn(Node, Node) -> Node,
) {
    for (key, node) in theirs {
        match ours.entry(key) {
            Entry::Vacant(slot) => drop(slot.insert(node)),
            Entry::Occupied(mut slot) => *slot.get_mut() = with(take(slot.get_mut()), node),
        }
    }
}

fn both(
    a: Option<Box<Node>>,
    b: Option<Box<Node>>,
    with: fn(Node, Node) -> Node,
) -> Option<Box<Node>> {
    match (a, b) {
        (Some(a), Some(b)) => Some(Box::new(with(*a, *b))),
        (a, b) => a.or(b),
    }
}

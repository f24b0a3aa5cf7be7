//! A part of a schema that stays within a budget, and declares every type that it names.

use std::collections::BTreeMap;
use std::fmt;

use apollo_compiler::schema::{ExtendedType, FieldDefinition};
use apollo_compiler::{Name, Node};
use indexmap::IndexMap;

use super::print;
use super::prose::weight;
use super::reach::subtypes;
use crate::schema::fields;
use crate::visible::Visible;

/// The braces of a type, and the comment that counts what is left out.
const BODY_BYTES: usize = 24;
/// The indent and the end of a line, or what stands between two words.
const LINE_BYTES: usize = 4;

/// A visible field, input field, enum value or subtype.
pub(super) struct Member {
    pub(super) name: Name,
    pub(super) description: Option<Node<str>>,
    pub(super) role: Role,
    pub(super) is_deprecated: bool,
    /// The types that it names: those of its arguments, and then its own.
    pub(super) names: Vec<Name>,
    text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    RequiredInput,
    OptionalInput,
    EnumValue,
    /// A field that takes no selection.
    Leaf,
    Branch,
    Subtype,
}

struct Entry<'a> {
    definition: &'a ExtendedType,
    description: Option<String>,
    interfaces: Vec<Name>,
    /// Worked out when they are first asked for.
    members: Option<Vec<Member>>,
    /// The members that are shown, by position, each with its description if that is shown too.
    shown: BTreeMap<usize, Option<String>>,
}

pub(super) struct Slice<'a> {
    visible: &'a Visible<'a>,
    entries: IndexMap<Name, Entry<'a>>,
    /// In bytes of JSON.
    room: usize,
}

impl<'a> Slice<'a> {
    pub(super) fn new(visible: &'a Visible<'a>, budget: usize) -> Self {
        Self { visible, entries: IndexMap::new(), room: budget }
    }

    /// Takes `bytes` from the budget, if it has them.
    pub(super) fn spend(&mut self, bytes: usize) -> bool {
        self.room.checked_sub(bytes).map(|left| self.room = left).is_some()
    }

    /// Declares all of these types or, if they do not fit with `bytes` more, none.
    pub(super) fn declare(&mut self, names: &[Name], bytes: usize) -> bool {
        let types = &self.visible.graph.schema().types;
        let new = names.iter().filter(|name| !self.entries.contains_key(*name));
        let new = new.filter_map(|name| types.get(name).filter(|it| !it.is_built_in()));
        let new: IndexMap<_, _> = new.map(|it| (it.name().clone(), it)).collect();
        let heads: usize = new.values().map(|it| print::head(it).len() + 2).sum();
        let fits = self.spend(heads + bytes);
        for (name, definition) in new.into_iter().filter(|_| fits) {
            let (interfaces, shown) = Default::default();
            let entry = Entry { definition, description: None, interfaces, members: None, shown };
            self.entries.insert(name, entry);
        }
        fits
    }

    /// What a declared type has to show.
    pub(super) fn members(&mut self, of: &Name) -> &[Member] {
        let Some(entry) = self.entries.get_mut(of) else { return &[] };
        entry.members.get_or_insert_with(|| members(self.visible, entry.definition))
    }

    /// Shows a member of a declared type, if it fits.
    pub(super) fn show(&mut self, of: &Name, at: usize) -> bool {
        let Some(member) = self.members(of).get(at) else { return false };
        let (names, bytes) = (member.names.clone(), weight(&member.text) + LINE_BYTES);
        let Some(Entry { shown, .. }) = self.entries.get(of) else { return false };
        if shown.contains_key(&at) {
            return true;
        }
        let fits = self.declare(&names, bytes + if shown.is_empty() { BODY_BYTES } else { 0 });
        self.entries.get_mut(of).filter(|_| fits).map(|it| it.shown.insert(at, None)).is_some()
    }

    /// Shows a field with `bytes` of each argument's description, or else without, or else with
    /// only its required arguments. Gives its position.
    pub(super) fn show_field(&mut self, of: &Name, name: &str, bytes: usize) -> Option<usize> {
        self.declare(std::slice::from_ref(of), 0);
        let at = self.members(of).iter().position(|it| it.name == name)?;
        let entry = self.entries.get(of)?;
        if entry.shown.contains_key(&at) {
            return Some(at);
        }
        let whole = self.visible.field(of, fields(entry.definition).find(|it| it.name == name)?)?;
        let mut least = whole.clone();
        least.make_mut().arguments.retain(|it| it.is_required());
        [(&whole, bytes), (&whole, 0), (&least, 0)].into_iter().find_map(|(field, bytes)| {
            let member = self.entries.get_mut(of)?.members.as_mut()?.get_mut(at)?;
            *member = field_member(self.visible, field, bytes);
            self.show(of, at).then_some(at)
        })
    }

    /// Adds at most `bytes` of the description of a shown member, or of the type itself, if they fit.
    pub(super) fn describe(&mut self, of: &Name, at: Option<usize>, bytes: usize) -> Option<()> {
        let entry = self.entries.get_mut(of)?;
        let (text, place) = match at {
            Some(at) => {
                let text = &entry.members.as_ref()?.get(at)?.description;
                (text.clone(), entry.shown.get_mut(&at)?)
            }
            None => (entry.definition.description().cloned(), &mut entry.description),
        };
        let text = print::description(&text, bytes).filter(|_| place.is_none())?;
        self.room = self.room.checked_sub(weight(&text) + LINE_BYTES)?;
        *place = Some(text);
        Some(())
    }

    /// Says that a declared type implements these.
    pub(super) fn implement(&mut self, of: &Name, interfaces: Vec<Name>) {
        let bytes = interfaces.iter().map(|it| it.len() + " implements ".len()).sum();
        if self.declare(&interfaces, bytes)
            && let Some(entry) = self.entries.get_mut(of)
        {
            entry.interfaces = interfaces;
        }
    }

    pub(super) fn is_declared(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }
}

fn members(visible: &Visible<'_>, of: &ExtendedType) -> Vec<Member> {
    let mut members = Vec::new();
    let shown = fields(of).filter_map(|it| visible.field(of.name(), it));
    members.extend(shown.map(|it| field_member(visible, &it, 0)));
    let inputs = of.as_input_object().into_iter().flat_map(|it| it.fields.values());
    members.extend(inputs.filter_map(|it| visible.input_field(of.name(), it)).map(|it| Member {
        name: it.name.clone(),
        description: it.description.clone(),
        role: if it.is_required() { Role::RequiredInput } else { Role::OptionalInput },
        is_deprecated: it.directives.has("deprecated"),
        names: vec![it.ty.inner_named_type().clone()],
        text: print::input(&it),
    }));
    members.extend(of.as_enum().into_iter().flat_map(|it| it.values.values()).map(|it| Member {
        name: it.value.clone(),
        description: it.description.clone(),
        role: Role::EnumValue,
        is_deprecated: it.directives.has("deprecated"),
        names: Vec::new(),
        text: print::enum_value(it),
    }));
    // An interface does not list its implementers.
    members.extend(subtypes(visible.graph, of).filter(|_| of.is_union()).map(|it| Member {
        name: it.clone(),
        description: None,
        role: Role::Subtype,
        is_deprecated: false,
        names: vec![it.clone()],
        text: it.to_string(),
    }));
    members
}

fn field_member(visible: &Visible<'_>, it: &FieldDefinition, argument_bytes: usize) -> Member {
    let result = visible.graph.schema().types.get(it.ty.inner_named_type());
    let types = it.arguments.iter().map(|it| &*it.ty).chain([&it.ty]);
    Member {
        name: it.name.clone(),
        description: it.description.clone(),
        role: if result.is_some_and(ExtendedType::is_leaf) { Role::Leaf } else { Role::Branch },
        is_deprecated: it.directives.has("deprecated"),
        names: types.map(|it| it.inner_named_type().clone()).collect(),
        text: print::field(it, argument_bytes),
    }
}

impl fmt::Display for Slice<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut entries: Vec<_> = self.entries.values().collect();
        let is_root =
            |it: &Entry<'_>| self.visible.graph.root_label(it.definition.name()).is_some();
        entries.sort_by_key(|it| (it.shown.is_empty(), !is_root(it)));
        entries.iter().try_for_each(|entry| writeln!(f, "{entry}"))
    }
}

impl fmt::Display for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.description.iter().try_for_each(|text| writeln!(f, "{text}"))?;
        f.write_str(&print::head(self.definition))?;
        for (at, interface) in self.interfaces.iter().enumerate() {
            write!(f, " {} {interface}", if at == 0 { "implements" } else { "&" })?;
        }
        let Some(members) = self.members.as_ref().filter(|_| !self.shown.is_empty()) else {
            return Ok(());
        };
        let shown =
            self.shown.iter().filter_map(|(at, note)| Some((note, &members.get(*at)?.text)));
        let words = || Vec::from_iter(shown.clone().map(|(_, text)| text.as_str()));
        if self.definition.is_union() {
            write!(f, " = {}", words().join(" | "))?;
        } else if self.definition.is_enum() && self.shown.values().all(Option::is_none) {
            write!(f, " {{ {} }}", words().join(" "))?;
        } else {
            writeln!(f, " {{")?;
            for (note, text) in shown.clone() {
                note.iter().try_for_each(|note| writeln!(f, "  {note}"))?;
                writeln!(f, "  {text}")?;
            }
            f.write_str("}")?;
        }
        match members.len() - self.shown.len() {
            0 => Ok(()),
            more => write!(f, " # {more} more"),
        }
    }
}

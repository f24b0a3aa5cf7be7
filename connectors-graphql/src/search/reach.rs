//! The types that one caller can come across.

use apollo_compiler::Name;
use apollo_compiler::schema::ExtendedType;
use foldhash::HashSet;

use crate::graph::Graph;
use crate::schema::{fields, interfaces};
use crate::visible::Visible;

/// The names of the types that lead on from enabled root fields, through what is visible.
pub(crate) struct Reach<'a>(HashSet<&'a str>);

impl Reach<'_> {
    pub(crate) fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }
}

pub(crate) fn reachable<'a>(graph: &'a Graph, visible: &Visible<'_>) -> Reach<'a> {
    let schema = graph.schema();
    let (mut reached, mut returned) = (HashSet::default(), HashSet::default());
    let roots = graph.roots().iter().filter(|it| visible.allows(&it.owner, &it.field.name));
    // Each with whether a field returns it. An interface that is merely implemented yields no other implementer.
    let mut waiting: Vec<(Name, bool)> = roots.map(|it| (it.owner.clone(), false)).collect();
    let of_directives = schema.directive_definitions.values().flat_map(|it| &it.arguments);
    waiting.extend(of_directives.map(|it| (it.ty.inner_named_type().clone(), false)));

    while let Some((name, is_returned)) = waiting.pop() {
        let Some((name, definition)) = schema.types.get_key_value(&name) else { continue };
        if is_returned && returned.insert(name) {
            waiting.extend(subtypes(graph, definition).map(|it| (it.clone(), true)));
        }
        if !reached.insert(name.as_str()) {
            continue;
        }
        waiting.extend(interfaces(definition).map(|it| (it.clone(), false)));
        for field in fields(definition).filter_map(|it| visible.field(name, it)) {
            waiting.push((field.ty.inner_named_type().clone(), true));
            waiting
                .extend(field.arguments.iter().map(|it| (it.ty.inner_named_type().clone(), false)));
        }
        let inputs = definition.as_input_object().into_iter().flat_map(|it| it.fields.values());
        let inputs = inputs.filter_map(|it| visible.input_field(name, it));
        waiting.extend(inputs.map(|it| (it.ty.inner_named_type().clone(), false)));
    }
    Reach(reached)
}

/// The members of a union, or the implementers of an interface.
pub(super) fn subtypes<'a>(
    graph: &'a Graph,
    of: &'a ExtendedType,
) -> impl Iterator<Item = &'a Name> {
    let members = of.as_union().into_iter().flat_map(|it| &it.members);
    members.map(|it| &it.name).chain(graph.implementers(of.name()))
}

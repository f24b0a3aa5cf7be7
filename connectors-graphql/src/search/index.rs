//! The words of every field of a schema, root or not.

use std::sync::OnceLock;

use apollo_compiler::schema::FieldDefinition;
use apollo_compiler::{Name, Node, Schema};
use connectors_core::search::{Field, Index, Words};

use super::{intent, prose};
use crate::graph::{Graph, Root};
use crate::schema::fields;

const ROOT_PROSE_BYTES: usize = 400;
const NESTED_PROSE_BYTES: usize = 100;
/// Of the values of an enum, or the fields of an input.
const MAX_NAMES: usize = 40;

/// Built on the first search.
pub(crate) type LazyIndex = OnceLock<FieldIndex>;

/// Its documents are the graph's root fields, and then `nested`.
pub(crate) struct FieldIndex {
    pub(super) words: Index,
    /// Each with the name of its type.
    pub(super) nested: Vec<(Name, Node<FieldDefinition>)>,
}

impl FieldIndex {
    pub(super) fn of(graph: &Graph) -> &Self {
        graph.index.get_or_init(|| Self::build(graph))
    }

    fn build(graph: &Graph) -> Self {
        let (schema, roots) = (graph.schema(), graph.roots());
        let mut nested = Vec::new();
        for (name, definition) in &schema.types {
            if !definition.is_built_in() && graph.root_label(name).is_none() {
                let telling = fields(definition).filter(|field| !is_plumbing(&field.name));
                nested.extend(telling.map(|field| (name.clone(), field.clone())));
            }
        }
        let words = Index::build(roots.len() + nested.len(), |at, words| {
            if let Some(root) = roots.get(at) {
                root_words(graph, root, words);
            } else if let Some((owner, field)) = nested.get(at - roots.len()) {
                words.add(Field::Name, owner);
                field_words(schema, field, NESTED_PROSE_BYTES, words);
            }
        });
        Self { words, nested }
    }
}

/// Whether it is one of the fields that Relay's conventions put around the data.
pub(super) fn is_plumbing(field: &str) -> bool {
    matches!(field, "edges" | "node" | "nodes" | "cursor" | "pageInfo" | "clientMutationId")
}

pub(super) fn root_words(graph: &Graph, root: &Root, words: &mut Words<'_>) {
    let schema = graph.schema();
    field_words(schema, &root.field, ROOT_PROSE_BYTES, words);
    for argument in &root.field.arguments {
        words.add(Field::Input, &argument.name);
        let ty = argument.ty.inner_named_type();
        enum_words(schema, ty, Field::Input, words);
        let inputs = schema.get_input_object(ty).into_iter().flat_map(|it| it.fields.values());
        for input in inputs.take(MAX_NAMES) {
            words.add(Field::Input, &input.name);
            enum_words(schema, input.ty.inner_named_type(), Field::Input, words);
        }
    }
    intent::other_verbs(root).for_each(|verb| words.add(Field::Tags, verb));
    if let Some(traits) = graph.traits(root) {
        traits.tags.iter().for_each(|tag| words.add(Field::Tags, tag));
        words.add(Field::Description, &traits.words);
    }
}

fn field_words(schema: &Schema, field: &FieldDefinition, bytes: usize, words: &mut Words<'_>) {
    words.add(Field::Name, &field.name);
    if let Some(description) = &field.description {
        words.add(Field::Description, &prose::line(description, bytes));
    }
    let result = field.ty.inner_named_type();
    if schema.get_scalar(result).is_none() {
        words.add(Field::Output, result);
        enum_words(schema, result, Field::Output, words);
    }
}

fn enum_words(schema: &Schema, of: &str, place: Field, words: &mut Words<'_>) {
    let values = schema.get_enum(of).into_iter().flat_map(|it| it.values.keys());
    values.take(MAX_NAMES).for_each(|value| words.add(place, value));
}

//! A schema that is ready for use: its root fields as operations, and its two tools.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock, Weak};

use apollo_compiler::ast::{FieldDefinition, OperationType};
use apollo_compiler::validation::Valid;
use apollo_compiler::{Name, Node, Schema};
use bytes::Bytes;
use connectors_core::{
    ActionClass, Definition, Digest, Inventory, Operation, Result, Risk, blocking,
};
use foldhash::HashMap;
use parking_lot::Mutex;
use serde_json::json;

use crate::{schema, search};

/// The name of the tool that runs a document.
pub const EXECUTE: &str = "graphql_execute";
const SEARCH: &str = "graphql_search_schema";

/// The schemas in use, by the hash of their source.
static PARSED: LazyLock<Mutex<HashMap<Digest, Weak<Parsed>>>> = LazyLock::new(Mutex::default);

/// A schema, and the guide of its inventory. Cheap to clone.
#[derive(Clone)]
pub struct Graph {
    parsed: Arc<Parsed>,
    traits: Arc<HashMap<String, Traits>>,
    attachment: Option<Arc<dyn Any + Send + Sync>>,
    pub(crate) index: Arc<search::LazyIndex>,
}

struct Parsed {
    schema: Valid<Schema>,
    source: Bytes,
    roots: Vec<Root>,
    implementers: HashMap<Name, Vec<Name>>,
    diagnostics: Vec<String>,
    /// Serves every graph of this schema that has no traits.
    index: Arc<search::LazyIndex>,
    exits: OnceLock<search::Exits>,
}

/// A root field.
pub(crate) struct Root {
    pub(crate) id: String,
    pub(crate) is_mutation: bool,
    /// The root type, by its own name.
    pub(crate) owner: Name,
    pub(crate) field: Node<FieldDefinition>,
}

/// What the maker of a schema knows about one root field.
#[derive(Debug, Clone, Default)]
#[expect(clippy::exhaustive_structs, reason = "only the crates of this family make one")]
pub struct Traits {
    /// Replaces the risk that its name suggests.
    pub risk: Option<Risk>,
    /// What a standing permission has to cover.
    pub class: Option<ActionClass>,
    /// Policy matches each as `tag:NAME`, and search finds it by them.
    pub tags: Vec<String>,
    /// More words to find it by.
    pub words: String,
}

impl Graph {
    /// [`parse`](Self::parse), off the async threads.
    pub async fn load(source: Bytes) -> Result<Self> {
        blocking(move || Self::parse(source)).await
    }

    /// Reads SDL or an introspection result. Equal sources share one copy.
    pub fn parse(source: Bytes) -> Result<Self> {
        let digest = Digest::of_bytes(&source);
        if let Some(parsed) = PARSED.lock().get(&digest).and_then(Weak::upgrade) {
            return Ok(Self::of(parsed));
        }
        let (schema, diagnostics) = schema::read(&source)?;
        let parsed = Arc::new(Parsed::new(schema, diagnostics, source)?);
        let mut all = PARSED.lock();
        all.retain(|_, it| it.strong_count() > 0);
        let first = all.entry(digest).or_insert_with(|| Arc::downgrade(&parsed)).upgrade();
        Ok(Self::of(first.unwrap_or(parsed)))
    }

    fn of(parsed: Arc<Parsed>) -> Self {
        Self { index: Arc::clone(&parsed.index), parsed, traits: Arc::default(), attachment: None }
    }

    /// Sets the traits of root fields, by operation id.
    #[must_use]
    pub fn with_traits(self, traits: impl IntoIterator<Item = (String, Traits)>) -> Self {
        Self { traits: Arc::new(traits.into_iter().collect()), index: Arc::default(), ..self }
    }

    /// Keeps an executor's own model of the source, which then comes with every view.
    #[must_use]
    pub fn with_attachment(self, attachment: Arc<dyn Any + Send + Sync>) -> Self {
        Self { attachment: Some(attachment), ..self }
    }

    /// The attachment, if it is a `T`.
    pub fn attachment<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.attachment.clone()?.downcast().ok()
    }

    /// The schema. Every name that it uses is defined, though it may break other rules.
    pub fn schema(&self) -> &Valid<Schema> {
        &self.parsed.schema
    }

    pub(crate) fn exits(&self) -> &search::Exits {
        self.parsed.exits.get_or_init(|| search::Exits::of(self))
    }

    /// The bytes that it was read from, which serve as its snapshot.
    pub fn source(&self) -> Bytes {
        self.parsed.source.clone()
    }

    /// `Query` or `Mutation`, if this type is that root.
    pub fn root_label(&self, type_name: &str) -> Option<&'static str> {
        let is_root = |kind| self.schema().root_operation(kind).is_some_and(|it| it == type_name);
        ROOTS.into_iter().find(|(kind, _)| is_root(*kind)).map(|(_, label)| label)
    }

    /// One operation for each root field, behind the search and execute tools.
    pub fn inventory(&self) -> Inventory {
        let operations = self.roots().iter().map(|root| self.operation(root));
        let search = "Finds queries and mutations in the GraphQL schema, as SDL with the types \
                      that they need. Give a few words, or a type's name to see it in full.";
        Inventory::new(operations)
            .with_diagnostics(self.parsed.diagnostics.clone())
            .with_search(Arc::new(self.clone()), SEARCH, search)
            .with_fronts([self.execute_front()])
    }

    /// In the order of the inventory.
    pub(crate) fn roots(&self) -> &[Root] {
        &self.parsed.roots
    }

    pub(crate) fn traits(&self, root: &Root) -> Option<&Traits> {
        self.traits.get(&root.id)
    }

    /// The objects and interfaces that implement `interface`.
    pub(crate) fn implementers(&self, interface: &str) -> &[Name] {
        self.parsed.implementers.get(interface).map_or(&[], Vec::as_slice)
    }

    /// Every `Type.field` that is not the id of an operation. Policy can name these too.
    pub(crate) fn nested_fields(&self) -> Vec<Operation> {
        let types = self.schema().types.iter();
        let types =
            types.filter(|(name, it)| !it.is_built_in() && self.root_label(name) != Some(name));
        let fields =
            types.flat_map(|(name, it)| schema::fields(it).map(move |field| (name, field)));
        fields.map(|(name, field)| self.lazy(&format!("{name}.{}", field.name), field)).collect()
    }

    fn lazy(&self, id: &str, field: &Node<FieldDefinition>) -> Operation {
        let (parsed, field) = (Arc::clone(&self.parsed), field.clone());
        Operation::lazy(id, move || Ok(schema::definition(&parsed.schema, &field)))
    }

    fn operation(&self, root: &Root) -> Operation {
        let traits = self.traits(root);
        let risk = traits.and_then(|it| it.risk);
        let tags = traits.into_iter().flat_map(|it| &it.tags);
        self.lazy(&root.id, &root.field)
            .with_risk(risk.unwrap_or_else(|| schema::risk(self.schema(), root)))
            .with_class(traits.map_or_else(|| schema::class(root), |it| it.class))
            .with_aliases(tags.map(|tag| format!("tag:{tag}")))
    }

    fn execute_front(&self) -> Operation {
        let schema = json!({
            "type": "object",
            "properties": {
                "query": {"type": "string", "description": "A GraphQL document"},
                "variables": {"type": "object"},
                "operation_name": {"type": "string", "description": "Which operation, of several"},
            },
            "required": ["query"],
        });
        let description =
            format!("Runs a GraphQL query or mutation. Find its fields with {SEARCH} first.");
        let can_write = self.roots().iter().any(|root| root.is_mutation);
        Operation::new(EXECUTE, Definition::new(schema).with_description(description))
            .with_risk(if can_write { Risk::Destructive } else { Risk::Read })
    }
}

const ROOTS: [(OperationType, &str); 2] =
    [(OperationType::Query, "Query"), (OperationType::Mutation, "Mutation")];

impl Parsed {
    fn new(mut schema: Schema, mut notes: Vec<String>, source: Bytes) -> Result<Self> {
        schema::repair(&mut schema, &mut notes)?;
        let mut roots = Vec::new();
        for (kind, label) in ROOTS {
            let Some(owner) = schema.root_operation(kind).and_then(|it| schema.get_object(it))
            else {
                continue;
            };
            roots.extend(owner.fields.values().map(|field| Root {
                id: format!("{label}.{}", field.name),
                is_mutation: kind.is_mutation(),
                owner: owner.name.clone(),
                field: field.node.clone(),
            }));
        }
        let mut implementers = HashMap::<_, Vec<_>>::default();
        for (name, definition) in &schema.types {
            for interface in schema::interfaces(definition) {
                implementers.entry(interface.clone()).or_default().push(name.clone());
            }
        }
        Ok(Self {
            // Servers run schemas that break the strict rules, and a caller cannot mend them.
            schema: Valid::assume_valid(schema),
            source,
            roots,
            implementers,
            diagnostics: schema::abridge(notes),
            index: Arc::default(),
            exits: OnceLock::new(),
        })
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("types", &self.schema().types.len()).finish_non_exhaustive()
    }
}

//! The root fields that grants give, which are the operations that policy sees.

use std::sync::Arc;

use connectors_core::{ActionClass, Risk};
use connectors_graphql::executor::Traits;
use indexmap::IndexMap;

use super::grants::Grants;
use super::names::Scope;
use super::{Model, Relation};
use crate::Right;

#[derive(Debug)]
pub(crate) struct Root {
    pub(crate) name: String,
    pub(crate) relation: Arc<Relation>,
    pub(crate) verb: Verb,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verb {
    List,
    Get,
    Aggregate,
    Insert,
    InsertOne,
    Update,
    UpdateOne,
    Delete,
    DeleteOne,
}

impl Verb {
    const ALL: [Self; 9] = [
        Self::List,
        Self::Get,
        Self::Aggregate,
        Self::Insert,
        Self::Update,
        Self::Delete,
        Self::InsertOne,
        Self::UpdateOne,
        Self::DeleteOne,
    ];

    pub(crate) fn right(self) -> Right {
        match self {
            Self::List | Self::Get | Self::Aggregate => Right::Read,
            Self::Insert | Self::InsertOne => Right::Insert,
            Self::Update | Self::UpdateOne => Right::Update,
            Self::Delete | Self::DeleteOne => Right::Delete,
        }
    }

    /// Whether its result is one row.
    pub(crate) fn is_single(self) -> bool {
        matches!(self, Self::Get | Self::InsertOne | Self::UpdateOne | Self::DeleteOne)
    }

    /// Its root field, if the grant gives one.
    fn field(self, relation: &Relation) -> Option<String> {
        let can_return = relation.may(Right::Read)
            && match self {
                Self::InsertOne => !relation.row_id.is_empty(),
                _ => relation.visible_key().is_some(),
            };
        let table = &relation.name;
        (relation.may(self.right()) && (can_return || !self.is_single())).then(|| match self {
            Self::List => table.clone(),
            Self::Get => format!("{table}_by_pk"),
            Self::Aggregate => format!("{table}_aggregate"),
            Self::Insert => format!("insert_{table}"),
            Self::InsertOne => format!("insert_{table}_one"),
            Self::Update => format!("update_{table}"),
            Self::UpdateOne => format!("update_{table}_by_pk"),
            Self::Delete => format!("delete_{table}"),
            Self::DeleteOne => format!("delete_{table}_by_pk"),
        })
    }
}

/// Verb by verb, so that a table called `t_aggregate` keeps its name beside a table `t`.
pub(super) fn all(model: &Model) -> IndexMap<String, Root> {
    let (mut queries, mut mutations) = (Scope::default(), Scope::default());
    let mut roots = IndexMap::new();
    for verb in Verb::ALL {
        let (label, scope) = match verb.right() {
            Right::Read => ("Query", &mut queries),
            _ => ("Mutation", &mut mutations),
        };
        for (relation, _) in model.granted() {
            if let Some(name) = verb.field(relation).map(|name| scope.claim(&name)) {
                let relation = Arc::clone(relation);
                roots.insert(format!("{label}.{name}"), Root { name, relation, verb });
            }
        }
    }
    roots
}

/// The risk follows the right and never the name, since a table may be called `removed_items`.
pub(super) fn traits(model: &Model, grants: &Grants<'_>) -> Vec<(String, Traits)> {
    let of = |Root { relation, verb, .. }: &Root| {
        let risk = match verb.right() {
            Right::Read => Risk::Read,
            Right::Insert | Right::Update => Risk::Write,
            Right::Delete => Risk::Destructive,
        };
        // A bulk delete is of two classes, and a standing permission for one must not cover it.
        let class = match verb {
            Verb::DeleteOne => Some(ActionClass::Delete),
            Verb::Insert | Verb::Update => Some(ActionClass::Bulk),
            _ => None,
        };
        let grant = grants.get(&relation.id);
        let note = grant.and_then(|it| it.note.as_deref()).unwrap_or_default();
        let tags = grant.map(|it| it.tags.clone()).unwrap_or_default();
        Traits { risk: Some(risk), class, tags, words: format!("{} {note}", relation.table) }
    };
    model.roots.iter().map(|(id, root)| (id.clone(), of(root))).collect()
}

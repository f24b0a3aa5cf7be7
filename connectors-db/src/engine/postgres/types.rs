//! From PostgreSQL's types to ours, through domains and arrays.

use std::collections::HashMap;

use crate::{Column, Type};

/// Deeper than any real chain of domains. A hostile server could send a cycle.
const MAX_DEPTH: usize = 32;

/// A row of `pg_type`.
#[derive(Default)]
pub(super) struct Definition {
    pub(super) name: String,
    pub(super) is_built_in: bool,
    /// What a domain is over, with that type's modifier.
    pub(super) base: Option<(i64, i64)>,
    pub(super) item: Option<i64>,
    pub(super) labels: Vec<String>,
    pub(super) is_required: bool,
    pub(super) has_default: bool,
}

/// By OID.
pub(super) struct Types(pub(super) HashMap<i64, Definition>);

impl Types {
    /// Gives `column` its type, and what a domain adds to it.
    pub(super) fn apply(&self, column: &mut Column, oid: i64, modifier: i64) {
        column.ty = self.resolve(oid, modifier, MAX_DEPTH);
        let chain = std::iter::successors(self.0.get(&oid), |it| self.0.get(&it.base?.0));
        for definition in chain.take(MAX_DEPTH) {
            column.is_nullable &= !definition.is_required;
            column.has_default |= definition.has_default;
            // `char(n)` ignores spaces at the end, and `name` all past 63 bytes.
            column.is_loose |= matches!(definition.name.as_str(), "citext" | "bpchar" | "name");
        }
        column.is_loose &= column.ty == Type::Text;
    }

    fn resolve(&self, oid: i64, modifier: i64, depth: usize) -> Type {
        let Some(definition) = self.0.get(&oid).filter(|_| depth > 0) else { return Type::Other };
        match definition {
            Definition { base: Some((base, modifier)), .. } => {
                match self.resolve(*base, *modifier, depth - 1) {
                    // The server has no `=` for a domain over an enum.
                    Type::Enum(_) => Type::Other,
                    ty => ty,
                }
            }
            Definition { item: Some(item), .. } => match self.resolve(*item, modifier, depth - 1) {
                Type::Array(_) => Type::Other,
                item => Type::Array(Box::new(item)),
            },
            Definition { labels, .. } if !labels.is_empty() => Type::Enum(labels.clone()),
            Definition { name, .. } if name == "citext" => Type::Text,
            Definition { name, is_built_in: true, .. } => built_in(name, modifier),
            _ => Type::Other,
        }
    }
}

fn built_in(name: &str, modifier: i64) -> Type {
    match name {
        "bool" => Type::Boolean,
        "int2" | "int4" => Type::Int,
        "int8" => Type::BigInt,
        "float4" | "float8" => Type::Float,
        // After a header of 4, the low 11 bits are the scale. A negative one does not fit a `u8`.
        "numeric" => Type::Decimal {
            scale: (modifier >= 4).then(|| u8::try_from((modifier - 4) & 0x7ff).ok()).flatten(),
        },
        "text" | "varchar" | "bpchar" | "name" => Type::Text,
        "uuid" => Type::Uuid,
        "date" => Type::Date,
        "time" => Type::Time,
        "timestamp" => Type::Timestamp,
        "timestamptz" => Type::Instant,
        "json" | "jsonb" => Type::Json,
        "bytea" => Type::Bytes,
        _ => Type::Other,
    }
}

//! What a server holds. `information_schema` shows only what the user has some right to.

use std::collections::{BTreeMap, HashMap};

use connectors_core::Result;

use super::dialect::Flavor;
use super::transaction::Work;
use crate::datum::Datum;
use crate::engine::Transaction;
use crate::sql::{Dialect, Statement};
use crate::{Catalog, Column, ForeignKey, KeyAction, Table, TableKind, Type};

const SYSTEM: &str = "('information_schema', 'mysql', 'performance_schema', 'sys')";

// The views are joined here and not there, where MariaDB would compare every row with every other.
const TABLES: &str = "
    SELECT table_schema, table_name, table_type, table_comment, engine,
        engine IN (SELECT engine FROM information_schema.engines WHERE transactions = 'YES')
    FROM information_schema.tables
    WHERE table_type IN ('BASE TABLE', 'SYSTEM VERSIONED', 'VIEW') AND table_schema NOT IN {system}";
const COLUMNS: &str = "
    SELECT table_schema, table_name, column_name, data_type, column_type, numeric_scale, is_nullable,
        column_default IS NOT NULL, extra, generation_expression <> '', collation_name, column_comment
    FROM information_schema.columns WHERE table_schema NOT IN {system} ORDER BY ordinal_position";
const UNIQUE_KEYS: &str = "
    SELECT table_schema, table_name, index_name, column_name FROM information_schema.statistics
    WHERE non_unique = 0 AND table_schema NOT IN {system} ORDER BY seq_in_index";
const KEY_RULES: &str = "
    SELECT constraint_schema, table_name, constraint_name, delete_rule, update_rule
    FROM information_schema.referential_constraints WHERE constraint_schema NOT IN {system}";
const FOREIGN_KEYS: &str = "
    SELECT table_schema, table_name, constraint_name, column_name,
        referenced_table_schema, referenced_table_name, referenced_column_name
    FROM information_schema.key_column_usage
    WHERE referenced_table_name IS NOT NULL AND table_schema NOT IN {system} ORDER BY ordinal_position";
/// MariaDB's `JSON` is `LONGTEXT` with this check.
const JSON_CHECKS: &str = "
    SELECT constraint_schema, table_name, check_clause FROM information_schema.check_constraints
    WHERE check_clause LIKE 'json_valid(%' AND constraint_schema NOT IN {system}";

/// By schema and name.
type Tables = BTreeMap<(String, String), Table>;

pub(super) async fn read(work: &mut Work) -> Result<Catalog> {
    let [default_schema] = rows(work, "SELECT DATABASE()").await?.pop().unwrap_or_default();
    let mut tables: Tables = rows(work, TABLES).await?.into_iter().map(table).collect();
    for [schema, name, rest @ ..] in rows::<12>(work, COLUMNS).await? {
        if let Some(table) = tables.get_mut(&(schema, name)) {
            table.columns.push(column(rest));
        }
    }
    if work.flavor() == Flavor::MariaDb {
        for [schema, name, clause] in rows(work, JSON_CHECKS).await? {
            let columns =
                tables.get_mut(&(schema, name)).into_iter().flat_map(|it| &mut it.columns);
            for column in columns.filter(|it| is_json(it, &clause)) {
                (column.ty, column.is_loose) = (Type::Json, false);
            }
        }
    }
    add_unique_keys(&mut tables, rows(work, UNIQUE_KEYS).await?);
    add_foreign_keys(&mut tables, rows(work, FOREIGN_KEYS).await?, rows(work, KEY_RULES).await?);
    // A view of a dropped table has no columns.
    let tables = tables.into_values().filter(|table| !table.columns.is_empty()).collect();
    Ok(Catalog { default_schema, tables })
}

/// Every cell as text, which is empty for a null.
async fn rows<const N: usize>(work: &mut Work, query: &str) -> Result<Vec<[String; N]>> {
    let statement = Statement { text: query.replace("{system}", SYSTEM), parameters: Vec::new() };
    let text = |cell| match cell {
        Some(Datum::Text(text)) => text,
        Some(Datum::Bytes(bytes)) => String::from_utf8_lossy(&bytes).into_owned(),
        Some(Datum::Int(number)) => number.to_string(),
        _ => String::new(),
    };
    let rows = work.query(statement).await?.into_iter().map(Vec::into_iter);
    Ok(rows.map(|mut cells| std::array::from_fn(|_| text(cells.next()))).collect())
}

fn table(
    [schema, name, kind, comment, engine, is_atomic]: [String; 6],
) -> ((String, String), Table) {
    let mut table = Table { schema: schema.clone(), name: name.clone(), ..Table::default() };
    if kind == "VIEW" {
        table.kind = TableKind::View;
    } else {
        table.comment = Some(comment).filter(|it| !it.is_empty());
        table.read_only_because =
            (is_atomic != "1").then(|| format!("its engine, {engine}, cannot roll a write back"));
    }
    ((schema, name), table)
}

fn column(cells: [String; 10]) -> Column {
    let [name, kind, native_type, scale, nullable, default, extra, generated, collation, comment] =
        cells;
    let ty = type_of(&kind, &native_type, &scale);
    let is_exact = collation.ends_with("_nopad_bin") || collation.ends_with("_0900_bin");
    Column {
        name,
        comment: Some(comment).filter(|it| !it.is_empty()),
        is_nullable: nullable == "YES",
        has_default: default == "1",
        is_serial: extra.contains("auto_increment"),
        is_generated: generated == "1",
        is_loose: ty == Type::Text && !is_exact,
        ty,
        native_type,
    }
}

fn is_json(column: &Column, check: &str) -> bool {
    column.ty == Type::Text
        && check == format!("json_valid({})", Flavor::MariaDb.quote(&column.name))
}

fn type_of(kind: &str, native_type: &str, scale: &str) -> Type {
    match kind {
        _ if matches!(native_type, "tinyint(1)" | "bit(1)") => Type::Boolean,
        "int" if native_type.contains("unsigned") => Type::BigInt,
        "tinyint" | "smallint" | "mediumint" | "int" | "year" => Type::Int,
        "bigint" | "bit" => Type::BigInt,
        "float" | "double" => Type::Float,
        "decimal" => Type::Decimal { scale: scale.parse().ok() },
        "date" => Type::Date,
        "time" => Type::Time,
        "datetime" => Type::Timestamp,
        "timestamp" => Type::Instant,
        "json" => Type::Json,
        "uuid" => Type::Uuid,
        // The catalog shows a `?` for an emoji, so the true label is not known.
        "enum" if !native_type.contains('?') => Type::Enum(labels(native_type)),
        "binary" | "varbinary" | "vector" => Type::Bytes,
        _ if kind.ends_with("blob") => Type::Bytes,
        _ if ["geom", "point", "linestring", "polygon"].iter().any(|it| kind.contains(it)) => {
            Type::Other
        }
        _ => Type::Text,
    }
}

/// The labels of `enum('a','it''s')`.
fn labels(native_type: &str) -> Vec<String> {
    let (mut labels, mut characters) = (Vec::new(), native_type.chars().peekable());
    while characters.any(|it| it == '\'') {
        let mut label = String::new();
        while let Some(character) = characters.next() {
            label.push(match character {
                '\'' if characters.next_if_eq(&'\'').is_none() => break,
                '\\' => match characters.next() {
                    Some('n') => '\n',
                    Some('r') => '\r',
                    Some('0') => '\0',
                    other => other.unwrap_or(character),
                },
                _ => character,
            });
        }
        labels.push(label);
    }
    labels
}

/// Without a primary key, the first unique key that cannot be null picks out a row.
fn add_unique_keys(tables: &mut Tables, rows: Vec<[String; 4]>) {
    let mut keys = BTreeMap::<_, Vec<_>>::new();
    for [schema, table, index, column] in rows {
        keys.entry(((schema, table), index != "PRIMARY", index)).or_default().push(column);
    }
    for ((table, is_secondary, _), names) in keys {
        let Some(table) = tables.get_mut(&table) else { continue };
        let find = |name: &String| table.columns.iter().find(|it| it.name == *name).cloned();
        // A key can hold an expression, or a column that this user may not see.
        let Some(columns) = names.iter().map(find).collect::<Option<Vec<_>>>() else { continue };
        let is_lacking = table.primary_key.is_empty() && table.row_id.is_empty();
        if !is_secondary {
            table.primary_key = names;
        } else if is_lacking && columns.iter().all(|it| !it.is_nullable && !it.is_generated) {
            table.row_id = columns;
        }
    }
}

fn add_foreign_keys(tables: &mut Tables, columns: Vec<[String; 7]>, rules: Vec<[String; 5]>) {
    let rule = |[schema, table, name, on_delete, on_update]: [String; 5]| {
        (((schema, table), name), (KeyAction::named(&on_delete), KeyAction::named(&on_update)))
    };
    let rules: HashMap<_, _> = rules.into_iter().map(rule).collect();
    let mut keys = BTreeMap::<_, ForeignKey>::new();
    for [schema, table, name, column, their_schema, their_table, reference] in columns {
        let key = keys.entry(((schema, table), name)).or_default();
        (key.schema, key.table) = (their_schema, their_table);
        key.columns.push(column);
        key.references.push(reference);
    }
    for (place, mut key) in keys {
        // MariaDB keeps the rules from a user who may only read the table, so assume the worst.
        let worst = (KeyAction::Cascade, KeyAction::Cascade);
        (key.on_delete, key.on_update) = rules.get(&place).copied().unwrap_or(worst);
        if let Some(table) = tables.get_mut(&place.0) {
            table.foreign_keys.push(key);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn reads_any_labels(given in prop::collection::vec("[an',()\\\\\né]{0,5}", 1..4)) {
            let quoted = |it: &String| it.replace('\\', "\\\\").replace('\'', "''").replace('\n', "\\n");
            let list: Vec<_> = given.iter().map(quoted).collect();
            prop_assert_eq!(labels(&format!("enum('{}')", list.join("','"))), given);
        }
    }
}

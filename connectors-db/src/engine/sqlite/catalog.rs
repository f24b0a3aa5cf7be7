//! What a SQLite file holds. It keeps no comments.

use std::collections::HashMap;

use indexmap::IndexMap;
use rusqlite::{Connection, Result};

use crate::{Catalog, Column, ForeignKey, KeyAction, Table, TableKind, Type};

const SCHEMA: &str = "main";

const TABLES: &str = "
    SELECT list.name, list.type, list.wr, stored.sql LIKE '%collate%',
        EXISTS (SELECT 1 FROM pragma_index_list(list.name) WHERE origin = 'pk')
    FROM pragma_table_list list JOIN sqlite_schema stored ON stored.name = list.name AND stored.type IN ('table', 'view')
    WHERE list.schema = 'main' AND list.type <> 'shadow' AND list.name NOT LIKE 'sqlite\\_%' ESCAPE '\\'
    ORDER BY list.name";
/// Of the table that is named, or else of all.
const COLUMNS: &str = r#"
    SELECT stored.name, info.name, info.type, "notnull", dflt_value IS NOT NULL, pk, hidden
    FROM sqlite_schema stored CROSS JOIN pragma_table_xinfo(stored.name) info
    WHERE stored.type IN ('table', 'view') AND stored.name = coalesce(?, stored.name) AND hidden <> 1
    ORDER BY cid"#;
const FOREIGN_KEYS: &str = r#"
    SELECT stored.name, seq, "table", "from", "to", on_delete, on_update
    FROM sqlite_schema stored CROSS JOIN pragma_foreign_key_list(stored.name)
    WHERE stored.type = 'table' ORDER BY id DESC, seq"#;

/// A table, and what else its description needs.
struct Draft {
    table: Table,
    has_rowid: bool,
    key_has_index: bool,
    may_collate: bool,
    /// The primary key's columns, each after its place in it.
    key: Vec<(u32, String)>,
}

type Drafts = IndexMap<String, Draft>;

pub(super) fn read(connection: &Connection) -> Result<Catalog> {
    let mut drafts = list(connection)?;
    // A view of a dropped table, or a virtual table whose module we lack, fails the statement. It
    // has to cost only itself, so then each table is asked for alone.
    if add_columns(connection, None, &mut drafts).is_err() {
        drafts = list(connection)?;
        for name in Vec::from_iter(drafts.keys().cloned()) {
            let added = add_columns(connection, Some(&name), &mut drafts);
            if drafts.get(&name).is_some_and(|it| it.has_rowid) {
                added?;
            }
        }
    }
    add_foreign_keys(connection, &mut drafts)?;
    let described = drafts.into_values().filter(|draft| !draft.table.columns.is_empty());
    let mut tables: Vec<_> = described.map(Draft::finish).collect();
    resolve_keys(&mut tables);
    Ok(Catalog { default_schema: SCHEMA.to_owned(), tables })
}

fn list(connection: &Connection) -> Result<Drafts> {
    let mut statement = connection.prepare(TABLES)?;
    let drafts = statement.query_map([], |row| {
        let (name, kind): (String, String) = (row.get(0)?, row.get(1)?);
        let table = Table {
            schema: SCHEMA.to_owned(),
            name: name.clone(),
            kind: if kind == "view" { TableKind::View } else { TableKind::Table },
            read_only_because: (kind == "virtual").then(|| "it is a virtual table".to_owned()),
            ..Table::default()
        };
        let has_rowid = kind == "table" && !row.get::<_, bool>(2)?;
        let may_collate = kind != "table" || row.get(3)?;
        Ok((
            name,
            Draft { table, has_rowid, key_has_index: row.get(4)?, may_collate, key: Vec::new() },
        ))
    })?;
    drafts.collect()
}

fn add_columns(connection: &Connection, only: Option<&str>, drafts: &mut Drafts) -> Result<()> {
    let mut statement = connection.prepare_cached(COLUMNS)?;
    let mut rows = statement.query([only])?;
    while let Some(row) = rows.next()? {
        let Some(draft) = drafts.get_mut(&row.get::<_, String>(0)?) else { continue };
        let (name, native_type): (String, String) = (row.get(1)?, row.get(2)?);
        let (ty, place_in_key) = (type_of(&native_type), row.get::<_, u32>(5)?);
        draft.key.extend((place_in_key > 0).then(|| (place_in_key, name.clone())));
        draft.table.columns.push(Column {
            is_nullable: !row.get::<_, bool>(3)?,
            has_default: row.get(4)?,
            is_generated: row.get::<_, u32>(6)? > 1,
            is_loose: draft.may_collate && ty.is_textual(),
            ..Column { name, native_type, ty, ..Column::default() }
        });
    }
    Ok(())
}

fn add_foreign_keys(connection: &Connection, drafts: &mut Drafts) -> Result<()> {
    let mut statement = connection.prepare(FOREIGN_KEYS)?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let Some(Draft { table, .. }) = drafts.get_mut(&row.get::<_, String>(0)?) else { continue };
        if row.get::<_, u32>(1)? == 0 {
            let action = |at| row.get(at).map(|rule: String| KeyAction::named(&rule));
            table.foreign_keys.push(ForeignKey {
                schema: SCHEMA.to_owned(),
                table: row.get(2)?,
                on_delete: action(5)?,
                on_update: action(6)?,
                ..ForeignKey::default()
            });
        }
        if let Some(key) = table.foreign_keys.last_mut() {
            key.columns.push(row.get(3)?);
            key.references.extend(row.get::<_, Option<String>>(4)?);
        }
    }
    Ok(())
}

impl Draft {
    fn finish(mut self) -> Table {
        self.key.sort();
        self.table.primary_key = self.key.into_iter().map(|(_, name)| name).collect();
        if self.has_rowid {
            find_rowid(&mut self.table, self.key_has_index);
        }
        self.table
    }
}

/// A primary key without an index of its own is the rowid. Any other may hold nulls.
fn find_rowid(table: &mut Table, key_has_index: bool) {
    let mut columns = table.columns.iter_mut();
    if let Some(alias) = columns.find(|it| !key_has_index && table.primary_key.contains(&it.name)) {
        (alias.is_serial, alias.is_nullable) = (true, false);
        return;
    }
    let is_free = |name: &&str| !table.columns.iter().any(|it| it.name.eq_ignore_ascii_case(name));
    let name = ["rowid", "_rowid_", "oid"].into_iter().find(is_free);
    table.row_id.extend(name.map(|name| Column {
        name: name.to_owned(),
        ty: Type::BigInt,
        ..Column::default()
    }));
}

/// A foreign key may spell its target in any case, and leave the primary key's columns out.
fn resolve_keys(tables: &mut [Table]) {
    let names = |table: &Table| table.columns.iter().map(|column| column.name.clone()).collect();
    let targets: HashMap<_, (_, _, Vec<String>)> = (tables.iter())
        .map(|it| {
            (it.name.to_ascii_lowercase(), (it.name.clone(), it.primary_key.clone(), names(it)))
        })
        .collect();
    for key in tables.iter_mut().flat_map(|table| &mut table.foreign_keys) {
        let Some((name, primary_key, columns)) = targets.get(&key.table.to_ascii_lowercase())
        else {
            continue;
        };
        key.table.clone_from(name);
        if key.references.is_empty() {
            key.references.clone_from(primary_key);
        }
        for reference in &mut key.references {
            if let Some(column) = columns.iter().find(|it| it.eq_ignore_ascii_case(reference)) {
                reference.clone_from(column);
            }
        }
    }
}

/// SQLite's rules of affinity, and then the names that applications use for the rest.
fn type_of(declared: &str) -> Type {
    let declared = declared.to_ascii_uppercase();
    let has = |words: &[&str]| words.iter().any(|word| declared.contains(word));
    match declared.split(['(', ' ']).next().unwrap_or_default() {
        _ if has(&["INT"]) => Type::BigInt,
        _ if has(&["CHAR", "CLOB", "TEXT", "UUID"]) => Type::Text,
        _ if has(&["BLOB"]) => Type::Bytes,
        _ if has(&["REAL", "FLOA", "DOUB"]) => Type::Float,
        "NUMERIC" | "DECIMAL" | "MONEY" => {
            let scale = declared
                .split_once(',')
                .and_then(|(_, it)| it.trim_matches([' ', ')']).parse().ok());
            Type::Decimal { scale }
        }
        "BOOL" | "BOOLEAN" => Type::Boolean,
        "DATETIME" | "TIMESTAMP" => Type::Timestamp,
        "TIMESTAMPTZ" => Type::Instant,
        "DATE" => Type::Date,
        "TIME" => Type::Time,
        "JSON" | "JSONB" => Type::Json,
        _ => Type::Any,
    }
}

//! What a SQLite file holds. It keeps no comments.

use std::collections::HashMap;

use rusqlite::{Connection, Result};

use crate::{Catalog, Column, ForeignKey, KeyAction, Table, TableKind, Type};

const SCHEMA: &str = "main";

const TABLES: &str = "
    SELECT list.name, list.type, list.wr, stored.sql LIKE '%collate%'
    FROM pragma_table_list list JOIN sqlite_schema stored ON stored.name = list.name AND stored.type IN ('table', 'view')
    WHERE list.schema = 'main' AND list.type <> 'shadow' AND list.name NOT LIKE 'sqlite\\_%' ESCAPE '\\'
    ORDER BY list.name";
const COLUMNS: &str = r#"
    SELECT name, type, "notnull", dflt_value IS NOT NULL, pk, hidden FROM pragma_table_xinfo(?) WHERE hidden <> 1"#;
const KEY_HAS_INDEX: &str = "SELECT count(*) FROM pragma_index_list(?) WHERE origin = 'pk'";
const FOREIGN_KEYS: &str = r#"
    SELECT seq, "table", "from", "to", on_delete, on_update FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq"#;

pub(super) fn read(connection: &Connection) -> Result<Catalog> {
    let mut tables = Vec::new();
    let mut listing = connection.prepare(TABLES)?;
    let mut rows = listing.query([])?;
    while let Some(row) = rows.next()? {
        let kind: String = row.get(1)?;
        let mut table = Table { schema: SCHEMA.to_owned(), name: row.get(0)?, ..Table::default() };
        table.kind = if kind == "view" { TableKind::View } else { TableKind::Table };
        table.read_only_because = (kind == "virtual").then(|| "it is a virtual table".to_owned());
        let has_rowid = kind == "table" && !row.get::<_, bool>(2)?;
        match describe(connection, &mut table, has_rowid, kind != "table" || row.get(3)?) {
            Ok(()) => tables.push(table),
            // A view of a dropped table, or a virtual table whose module we lack, costs only itself.
            Err(_) if kind != "table" => {}
            Err(error) => return Err(error),
        }
    }
    resolve_keys(&mut tables);
    Ok(Catalog { default_schema: SCHEMA.to_owned(), tables })
}

fn describe(
    connection: &Connection,
    table: &mut Table,
    has_rowid: bool,
    may_collate: bool,
) -> Result<()> {
    let mut key = Vec::new();
    let mut statement = connection.prepare_cached(COLUMNS)?;
    let mut rows = statement.query([&table.name])?;
    while let Some(row) = rows.next()? {
        let (name, native_type): (String, String) = (row.get(0)?, row.get(1)?);
        let (ty, place_in_key) = (type_of(&native_type), row.get::<_, u32>(4)?);
        key.extend((place_in_key > 0).then(|| (place_in_key, name.clone())));
        table.columns.push(Column {
            is_nullable: !row.get::<_, bool>(2)?,
            has_default: row.get(3)?,
            is_generated: row.get::<_, u32>(5)? > 1,
            is_loose: may_collate && ty.is_textual(),
            ..Column { name, native_type, ty, ..Column::default() }
        });
    }
    key.sort();
    table.primary_key = key.into_iter().map(|(_, name)| name).collect();
    if has_rowid {
        let has_index =
            connection.prepare_cached(KEY_HAS_INDEX)?.query_row([&table.name], |it| it.get(0))?;
        find_rowid(table, has_index);
    }

    let mut statement = connection.prepare_cached(FOREIGN_KEYS)?;
    let mut rows = statement.query([&table.name])?;
    while let Some(row) = rows.next()? {
        if row.get::<_, u32>(0)? == 0 {
            let action = |at| row.get(at).map(|rule: String| KeyAction::named(&rule));
            let (on_delete, on_update, schema) = (action(4)?, action(5)?, SCHEMA.to_owned());
            let key = ForeignKey {
                schema,
                table: row.get(1)?,
                on_delete,
                on_update,
                ..ForeignKey::default()
            };
            table.foreign_keys.push(key);
        }
        if let Some(key) = table.foreign_keys.last_mut() {
            key.columns.push(row.get(2)?);
            key.references.extend(row.get::<_, Option<String>>(3)?);
        }
    }
    Ok(())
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
        "DATETIME" | "TIMESTAMP" | "TIMESTAMPTZ" => Type::Timestamp,
        "DATE" => Type::Date,
        "TIME" => Type::Time,
        "JSON" | "JSONB" => Type::Json,
        _ => Type::Any,
    }
}

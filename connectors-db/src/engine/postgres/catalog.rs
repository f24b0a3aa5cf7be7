//! What a PostgreSQL database holds, from one query for each system catalog.
//!
//! The joins are done here, so that the queries are plain enough for CockroachDB's imitation of those.

use std::collections::{HashMap, HashSet};

use connectors_core::Result;

use super::dialect::Variant;
use super::transaction::Work;
use super::types::{Definition, Types};
use crate::datum::Datum;
use crate::engine::Transaction as _;
use crate::sql::Statement;
use crate::{Catalog, Column, ForeignKey, KeyAction, Table, TableKind};

const SETTINGS: &str = "
    SELECT current_schema()::text, EXISTS (SELECT 1 FROM pg_catalog.pg_class WHERE relname = 'pg_dist_partition')";
const RELATIONS: &str = "
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND left(n.nspname, 3) <> 'pg_'
      AND n.nspname NOT IN ('information_schema', 'crdb_internal', 'citus', 'citus_internal', 'columnar_internal')";
const TABLES: &str = "
    SELECT c.oid::int8, n.nspname::text, c.relname::text, c.relkind::text, c.relispartition,
        has_schema_privilege(n.oid, 'USAGE') AND (has_table_privilege(c.oid, 'DELETE')
            OR has_any_column_privilege(c.oid, 'SELECT, INSERT, UPDATE'))";
const TYPES: &str = "
    SELECT t.oid::int8, t.typname::text, n.nspname = 'pg_catalog', t.typbasetype::int8, t.typtypmod::int8,
        CASE WHEN t.typcategory = 'A' AND t.typname NOT IN ('int2vector', 'oidvector') THEN t.typelem::int8 END,
        t.typnotnull, t.typdefault IS NOT NULL
    FROM pg_catalog.pg_type t JOIN pg_catalog.pg_namespace n ON n.oid = t.typnamespace WHERE t.typtype <> 'c'";
const LABELS: &str =
    "SELECT enumtypid::int8, enumlabel::text FROM pg_catalog.pg_enum ORDER BY enumsortorder";
const COMMENTS: &str = "
    SELECT objoid::int8, objsubid::int8, description FROM pg_catalog.pg_description
    WHERE classoid = 'pg_catalog.pg_class'::regclass";
/// A `serial` column owns its sequence.
const SERIALS: &str = "
    SELECT d.refobjid::int8, d.refobjsubid::int8 FROM pg_catalog.pg_depend d JOIN pg_catalog.pg_class s ON s.oid = d.objid
    WHERE d.classid = 'pg_catalog.pg_class'::regclass AND s.relkind = 'S' AND d.refobjsubid > 0";
/// A key of a partitioned table has a copy for each partition, which is left out.
const KEYS: &str = "
    SELECT conrelid::int8, conkey::int8[], confrelid::int8, confkey::int8[], confdeltype::text, confupdtype::text
    FROM pg_catalog.pg_constraint
    WHERE contype = 'p' OR (contype = 'f' AND coalesce(conparentid::int8, 0) = 0) ORDER BY conname";
const HEIRS: &str = "SELECT inhrelid::int8, inhparent::int8 FROM pg_catalog.pg_inherits";
const DISTRIBUTED: &str = "SELECT logicalrelid::oid::int8 FROM pg_catalog.pg_dist_partition";

/// By OID.
type Found = HashMap<i64, Relation>;

#[derive(Default)]
struct Relation {
    table: Table,
    /// `relkind`.
    kind: String,
    is_partition: bool,
    is_usable: bool,
    is_distributed: bool,
    /// Whether a foreign key starts or ends here.
    is_linked: bool,
    heirs: Vec<i64>,
    /// By `attnum`.
    names: HashMap<i64, String>,
    /// The columns that CockroachDB adds, unless a foreign key needs them.
    implicit: HashSet<String>,
}

pub(super) async fn read(mut work: Work, schema: Option<String>) -> Result<Catalog> {
    let mut settings = rows(&mut work, SETTINGS).await?.next().unwrap_or_default();
    let (current_schema, is_citus) = (settings.maybe_text(), settings.flag());
    let mut comments = HashMap::new();
    for mut row in rows(&mut work, COMMENTS).await? {
        comments.insert((row.int(), row.int()), row.text());
    }
    let mut found = Found::new();
    let is_secured = match work.variant {
        Variant::Postgres => "row_security_active(c.oid)",
        Variant::Cockroach => "c.relrowsecurity",
    };
    for mut row in rows(&mut work, &format!("{TABLES}, {is_secured}{RELATIONS}")).await? {
        let oid = row.int();
        let it = found.entry(oid).or_default();
        (it.table.schema, it.table.name, it.kind) = (row.text(), row.text(), row.text());
        (it.is_partition, it.is_usable) = (row.flag(), row.flag());
        it.table.has_row_security = row.flag();
        it.table.comment = comments.remove(&(oid, 0));
    }
    read_columns(&mut work, &mut found, comments).await?;
    rows(&mut work, KEYS).await?.for_each(|row| add_key(&mut found, row).unwrap_or_default());
    for mut row in rows(&mut work, HEIRS).await? {
        let heir = row.int();
        found.entry(row.int()).and_modify(|parent| parent.heirs.push(heir));
    }
    if is_citus {
        for mut row in rows(&mut work, DISTRIBUTED).await? {
            found.entry(row.int()).and_modify(|it| it.is_distributed = true);
        }
    }
    let variant = work.variant;
    Box::new(work).commit().await?;

    let obstacles: HashMap<_, _> =
        found.iter().map(|(oid, it)| (*oid, it.obstacle(&found))).collect();
    let listed = found.into_iter().filter(|(_, it)| it.is_listed());
    let table =
        |(oid, it): (_, Relation)| it.finish(obstacles.get(&oid).copied().flatten(), variant);
    let mut tables: Vec<_> = listed.map(table).collect();
    tables.sort_by(|one, other| (&one.schema, &one.name).cmp(&(&other.schema, &other.name)));
    let default_schema = schema.or(current_schema).unwrap_or_else(|| "public".to_owned());
    Ok(Catalog { default_schema, tables })
}

async fn read_columns(
    work: &mut Work,
    found: &mut Found,
    mut comments: HashMap<(i64, i64), String>,
) -> Result<()> {
    let types = read_types(work).await?;
    let serials: HashSet<_> =
        rows(work, SERIALS).await?.map(|mut it| (it.int(), it.int())).collect();
    let (is_loose, is_implicit) = match work.variant {
        Variant::Postgres => ("NOT l.collisdeterministic", "false"),
        Variant::Cockroach => ("l.collname <> 'default'", "a.attishidden"),
    };
    let columns = format!(
        "SELECT a.attrelid::int8, a.attnum::int8, a.attname::text, format_type(a.atttypid, a.atttypmod),
            NOT a.attnotnull, a.atthasdef, a.attgenerated IN ('s', 'v') OR a.attidentity = 'a', {is_loose},
            a.atttypid::int8, a.atttypmod::int8, {is_implicit}
        FROM pg_catalog.pg_attribute a LEFT JOIN pg_catalog.pg_collation l ON l.oid = a.attcollation
        WHERE a.attnum > 0 AND NOT a.attisdropped AND a.attrelid IN (SELECT c.oid {RELATIONS})
        ORDER BY a.attrelid, a.attnum"
    );
    for mut row in rows(work, &columns).await? {
        let place = (row.int(), row.int());
        let Some(relation) = found.get_mut(&place.0) else { continue };
        let mut column = Column {
            name: row.text(),
            native_type: row.text(),
            is_nullable: row.flag(),
            has_default: row.flag(),
            is_generated: row.flag(),
            is_loose: row.flag(),
            is_serial: serials.contains(&place),
            comment: comments.remove(&place),
            ..Column::default()
        };
        types.apply(&mut column, row.int(), row.int());
        relation.implicit.extend(row.flag().then(|| column.name.clone()));
        relation.names.insert(place.1, column.name.clone());
        relation.table.columns.push(column);
    }
    Ok(())
}

async fn read_types(work: &mut Work) -> Result<Types> {
    let definition = |mut row: Cells| {
        let oid = row.int();
        let definition = Definition {
            name: row.text(),
            is_built_in: row.flag(),
            base: Some((row.int(), row.int())).filter(|(base, _)| *base != 0),
            item: Some(row.int()).filter(|item| *item != 0),
            is_required: row.flag(),
            has_default: row.flag(),
            labels: Vec::new(),
        };
        (oid, definition)
    };
    let mut types: HashMap<_, _> = rows(work, TYPES).await?.map(definition).collect();
    for mut row in rows(work, LABELS).await? {
        types.entry(row.int()).and_modify(|it| it.labels.push(row.text()));
    }
    Ok(Types(types))
}

fn add_key(found: &mut Found, mut row: Cells) -> Option<()> {
    let (own, columns, theirs, references) = (row.int(), row.ints(), row.int(), row.ints());
    if theirs == 0 {
        let relation = found.get_mut(&own)?;
        relation.table.primary_key = relation.named(&columns)?;
        return Some(());
    }
    let mut link = |oid, numbers: &[i64]| {
        let relation = found.get_mut(&oid)?;
        let names = relation.named(numbers)?;
        relation.is_linked = true;
        relation.implicit.retain(|name| !names.contains(name));
        Some((relation.table.schema.clone(), relation.table.name.clone(), names))
    };
    let ((_, _, columns), (schema, table, references)) =
        (link(own, &columns)?, link(theirs, &references)?);
    let [on_delete, on_update] = [row.text(), row.text()].map(|rule| match rule.as_str() {
        "c" => KeyAction::Cascade,
        "n" | "d" => KeyAction::Reset,
        _ => KeyAction::Refuse,
    });
    let key = ForeignKey { columns, schema, table, references, on_delete, on_update };
    found.get_mut(&own).map(|it| it.table.foreign_keys.push(key))
}

impl Relation {
    fn named(&self, numbers: &[i64]) -> Option<Vec<String>> {
        numbers.iter().map(|number| self.names.get(number).cloned()).collect()
    }

    /// A cascade runs with its table's rights, so it also reaches tables that our user may not touch.
    fn is_listed(&self) -> bool {
        let follows = |key: &ForeignKey| [key.on_delete, key.on_update] != [KeyAction::Refuse; 2];
        (self.is_usable && !self.is_partition) || self.table.foreign_keys.iter().any(follows)
    }

    /// Why a write to it could not be checked.
    fn obstacle(&self, found: &Found) -> Option<&'static str> {
        let (mut waiting, mut seen) = (self.heirs.clone(), HashSet::new());
        while let Some(oid) = waiting.pop() {
            let Some(heir) = found.get(&oid).filter(|_| seen.insert(oid)) else { continue };
            if heir.is_linked || heir.kind == "f" {
                return Some(
                    "one of its partitions or child tables is foreign, or has foreign keys of its own",
                );
            }
            waiting.extend(&heir.heirs);
        }
        match self {
            Self { is_partition: true, .. } => Some("it is a partition; grant its table"),
            Self { kind, .. } if kind == "f" => Some("it is a foreign table"),
            // Each shard numbers its rows alike.
            Self { is_distributed: true, table, .. } if table.primary_key.is_empty() => {
                Some("Citus distributes it, and it has no primary key")
            }
            _ => None,
        }
    }

    fn finish(self, obstacle: Option<&str>, variant: Variant) -> Table {
        let Self { mut table, kind, heirs, implicit, .. } = self;
        table.read_only_because = obstacle.map(str::to_owned);
        table.kind = match kind.as_str() {
            // A foreign table may stand for a view, whose columns can fail on a hidden row.
            "v" | "f" => TableKind::View,
            "m" => TableKind::MaterializedView,
            _ => TableKind::Table,
        };
        if variant == Variant::Cockroach {
            if table.primary_key.iter().any(|name| implicit.contains(name)) {
                let key = table.columns.iter().filter(|it| table.primary_key.contains(&it.name));
                table.row_id = key.cloned().collect();
            }
            table.primary_key.retain(|name| !implicit.contains(name));
            table.columns.retain(|column| !implicit.contains(&column.name));
            return table;
        }
        // A primary key does not hold across tables that inherit from this one.
        let has_key = !table.primary_key.is_empty() && (kind == "p" || heirs.is_empty());
        if !has_key && table.kind == TableKind::Table && obstacle.is_none() {
            let system = |(name, ty): (&str, &str)| Column {
                name: name.to_owned(),
                native_type: ty.to_owned(),
                ..Column::default()
            };
            // With the table's id always, since a child table may be added after discovery.
            table.row_id = [("tableoid", "oid"), ("ctid", "tid")].map(system).into();
        }
        table
    }
}

/// A row, read from left to right.
#[derive(Default)]
struct Cells(std::vec::IntoIter<Datum>);

async fn rows(work: &mut Work, sql: &str) -> Result<impl Iterator<Item = Cells> + use<>> {
    let rows = work.query(Statement { text: sql.to_owned(), parameters: Vec::new() }).await?;
    Ok(rows.into_iter().map(|row| Cells(row.into_iter())))
}

impl Cells {
    fn maybe_text(&mut self) -> Option<String> {
        if let Datum::Text(text) = self.0.next()? { Some(text) } else { None }
    }

    fn text(&mut self) -> String {
        self.maybe_text().unwrap_or_default()
    }

    fn int(&mut self) -> i64 {
        self.0.next().and_then(|it| it.as_int()).unwrap_or_default()
    }

    fn flag(&mut self) -> bool {
        self.0.next() == Some(Datum::Boolean(true))
    }

    fn ints(&mut self) -> Vec<i64> {
        let Some(Datum::List(items)) = self.0.next() else { return Vec::new() };
        items.iter().filter_map(Datum::as_int).collect()
    }
}

//! Granting a database's tables.

use axum::extract::Path;
use connectors::db::{Catalog, Right};
use connectors::{Error, Listed, Result, parse_settings};
use maud::{Markup, html};
use serde_json::{Map, json};

use super::connection::{checked, path};
use crate::app::{App, State};
use crate::form::Form;
use crate::layout::{Next, name_of};
use crate::samples::{Grants, Music};

const RIGHTS: [Right; 4] = [Right::Read, Right::Insert, Right::Update, Right::Delete];

pub(super) fn section(app: &App, listed: &Listed, catalog: &Catalog) -> Result<Markup> {
    let connection = listed.connection.as_ref();
    let connection = connection.ok_or_else(|| Error::config("only an admin grants tables"))?;
    let Grants { tables: grants } = parse_settings(&connection.settings())?;
    Ok(html! {
        section #tables { form method="post" action={ (path(&listed.slug)) "/tables" } {
            (app.token)
            h2 { "Tables" }
            p.quiet { "A table without a right does not exist for the agent." }
            table {
                tr { th { "Table" } th { "Rights" } th { "Hidden columns" } }
                @for table in &catalog.tables {
                    @let name = catalog.grant_name(table);
                    @let grant = grants.get(&name).cloned().unwrap_or_default();
                    tr {
                        td { code { (name) } input type="hidden" name="table" value=(name); }
                        td { @for right in RIGHTS {
                            (checkbox(&format!("allow.{name}"), &name_of(right), grant.allow.contains(&right)))
                        } }
                        td { @for column in &table.columns {
                            (checkbox(&format!("hide.{name}"), &column.name, grant.hide.contains(&column.name)))
                        } }
                    }
                }
            }
            button.primary { "Save grants" }
        } }
    })
}

fn checkbox(name: &str, value: &str, is_checked: bool) -> Markup {
    html! { label { input type="checkbox" name=(name) value=(value) checked[is_checked]; " " (value) } }
}

pub(super) async fn grant(app: State, Path(slug): Path<String>, form: Form) -> Next {
    let mut tables = Map::new();
    for table in form.all("table") {
        let (allow, hide) = (format!("allow.{table}"), format!("hide.{table}"));
        let (allow, hide) = (Vec::from_iter(form.all(&allow)), Vec::from_iter(form.all(&hide)));
        // In a merge patch, null removes the grant.
        let grant = (!allow.is_empty()).then(|| json!({ "allow": allow, "hide": hide }));
        tables.insert(table.to_owned(), grant.into());
    }
    let patch = json!({ Music::KIND: { "tables": tables } });
    app.hub.connections().patch(&app.person, &slug, &patch).await?;
    checked(&app, &slug).await
}

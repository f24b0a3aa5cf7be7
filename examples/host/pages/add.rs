//! Adding a connection.

use axum::extract::Path;
use connectors::catalog::{Badge, ParamType};
use connectors::parse_settings;
use connectors::prelude::*;
use maud::html;
use serde_json::json;

use super::connection::checked;
use crate::app::State;
use crate::form::Form;
use crate::layout::{Next, Page, name_of, page};
use crate::samples::Music;

const ACCESS: [(Access, &str); 3] = [
    (Access::Private, "Only me"),
    (Access::SharedLocked, "Everyone, with one shared account"),
    (Access::PerUser, "Everyone, each with an account of their own"),
];

pub(super) async fn show(app: State, Path(preset): Path<String>) -> Page {
    let entry = app.catalog.get(&preset)?;
    let content = html! {
        p.quiet { (entry.description) }
        @if let Some(setup) = &entry.setup { p { (setup) } }
        section { form method="post" {
            (app.token)
            label { "Name" input name="label" value=(entry.name) required; }
            @for (name, param) in &entry.params {
                label {
                    @if param.r#type == ParamType::Flag {
                        input type="checkbox" name=(field(name)) value="true"; " " (param.description)
                    } @else {
                        (param.description) input name=(field(name)) required[param.required];
                    }
                }
            }
            label {
                "Who uses it"
                select name="access" {
                    @for (access, text) in ACCESS { option value=(name_of(access)) { (text) } }
                }
            }
            button.primary { "Add connection" }
        } }
    };
    Ok(page("/catalog", &format!("Add {}", entry.name), content))
}

pub(super) async fn preset(app: State, Path(preset): Path<String>, form: Form) -> Next {
    let entry = app.catalog.get(&preset)?;
    let mut preset = app.catalog.preset(preset);
    for name in entry.params.keys() {
        preset = preset.param(name, form.get(&field(name)).trim());
    }
    let mut connection = preset.with_access(form.choice("access")?);
    connection.label = form.filled("label").map(str::to_owned);

    let (connections, badges) = (app.hub.connections(), entry.auth.badges());
    let saved = if badges.contains(&Badge::Ready) || badges.contains(&Badge::Unknown) {
        connections.create(&app.person, connection).await?
    } else {
        connections.create_for_setup(&app.person, connection).await?
    };
    checked(&app, &saved.slug).await
}

/// It is saved with no grant, so the agent sees no table until a person picks some.
pub(super) async fn music(app: State) -> Next {
    let connection: Connection = parse_settings(&json!({ Music::KIND: {} }))?;
    let connection = connection.with_label("Music").with_access(Access::SharedLocked);
    let saved = app.hub.connections().create(&app.person, connection.with_auth(Auth::None)).await?;
    checked(&app, &saved.slug).await
}

/// Keeps a preset's parameters apart from our own fields.
fn field(param: &str) -> String {
    format!("param.{param}")
}

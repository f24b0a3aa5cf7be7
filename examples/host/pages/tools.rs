//! Switching a connection's operations, and pinning their arguments.

use axum::extract::Path;
use axum::response::Redirect;
use connectors::policy::PinMode;
use connectors::prelude::*;
use connectors::{Inventory, Listed, OperationStatus, Result, Standing};
use maud::{Markup, html};
use serde_json::json;

use super::connection::{checked, path};
use crate::app::{App, State};
use crate::form::Form;
use crate::layout::{Next, badge, name_of};

pub(super) async fn section(app: &App, listed: &Listed, inventory: &Inventory) -> Result<Markup> {
    let operations = app.hub.operations(&app.person, &listed.slug).await?;
    let describe = |id| inventory.get(id)?.definition().ok()?.description.as_deref();
    Ok(html! {
        section #tools {
            h2 { "Tools" }
            table { @for operation in &operations {
                tr {
                    td { code { (operation.id) } div.quiet { (describe(&operation.id).unwrap_or_default()) } }
                    td { (badge(operation.risk)) }
                    td { (badge(operation.standing)) }
                    td.end { (switch_button(app, &listed.slug, operation)) }
                }
            } }
        }
        (pin_section(app, listed, &operations))
    })
}

fn switch_button(app: &App, slug: &str, operation: &OperationStatus) -> Markup {
    let to = match operation.standing {
        Standing::Enabled => "off",
        Standing::SwitchedOff => "on",
        _ => return html! {},
    };
    html! {
        form method="post" action={ (path(slug)) "/switch" } {
            (app.token)
            input type="hidden" name="operation" value=(operation.id);
            button name="to" value=(to) { "Switch " (to) }
        }
    }
}

fn pin_section(app: &App, listed: &Listed, operations: &[OperationStatus]) -> Markup {
    html! {
        section #pins {
            h2 { "Pins" }
            p.quiet { "Arguments that you set. The model never sees a fixed one." }
            @for pin in pins(listed) {
                form.row method="post" action={ (path(&listed.slug)) "/unpin" } {
                    (app.token)
                    code { (pin.argument) " = " (pin.value) }
                    span.quiet { "on " (scope(pin)) }
                    (badge(pin.mode))
                    button.end name="pin" value=(json!(pin)) { "Unpin" }
                }
            }
            form.row method="post" action={ (path(&listed.slug)) "/pin" } {
                (app.token)
                select name="operation" aria-label="Tool" {
                    option value="*" { "every tool" }
                    @for operation in operations { option value=(operation.id) { (operation.id) } }
                }
                input name="argument" aria-label="Argument" placeholder="Argument" required;
                input name="value" aria-label="Value" placeholder="Value, as text or JSON" required;
                select name="mode" aria-label="Mode" {
                    @for mode in [PinMode::Fixed, PinMode::Default, PinMode::Append] { option { (name_of(mode)) } }
                }
                button { "Pin" }
            }
        }
    }
}

fn pins(listed: &Listed) -> impl Iterator<Item = &Pin> {
    listed.connection.iter().flat_map(|connection| &connection.policy.pins)
}

fn scope(pin: &Pin) -> String {
    pin.operations.exact().next().unwrap_or_else(|| "every tool".to_owned())
}

pub(super) async fn switch(app: State, Path(slug): Path<String>, form: Form) -> Next {
    app.hub.switch(&app.person, &slug, form.get("operation"), form.get("to") == "on").await?;
    Ok(Redirect::to(&path(&slug)))
}

pub(super) async fn pin(app: State, Path(slug): Path<String>, form: Form) -> Next {
    let value = form.json("value").unwrap_or_else(|_| form.get("value").into());
    let mut pin = Pin::fixed(form.get("operation"), form.get("argument").trim(), value);
    pin.mode = form.choice("mode")?;
    edit_pins(&app, &slug, |pins| pins.push(pin)).await
}

pub(super) async fn unpin(app: State, Path(slug): Path<String>, form: Form) -> Next {
    let unwanted = form.json("pin")?;
    edit_pins(&app, &slug, |pins| pins.retain(|pin| json!(pin) != unwanted)).await
}

/// A merge patch replaces a list whole. The check then reports a pin that matches nothing.
async fn edit_pins(app: &App, slug: &str, edit: impl FnOnce(&mut Vec<Pin>)) -> Next {
    let connections = app.hub.connections();
    let mut pins = pins(&connections.get(&app.person, slug).await?).cloned().collect();
    edit(&mut pins);
    connections.patch(&app.person, slug, &json!({ "policy": { "pins": pins } })).await?;
    checked(app, slug).await
}

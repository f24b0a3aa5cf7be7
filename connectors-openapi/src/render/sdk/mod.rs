//! A TypeScript client for the enabled operations.

mod names;
mod route;

use std::collections::{BTreeMap, HashSet};

use connectors_core::{Operation, Result, View};
use serde_json::Value;

use super::detail::Detail;
use super::scope::{Code, Role, Scope, is_hidden, listed, referred};
use super::signature::{Signature, heading};
use super::text;
use super::types::Rendered;
use crate::api::Api;
use crate::endpoint::BodyFormat;

const RUNTIME: &str = include_str!("runtime.ts");
const CLIENT: &str = "\
export class Client {
  private readonly $options: Options;

  constructor(options: Options) {
    this.$options = options;
  }
";
const DESCRIPTION_BYTES: usize = 600;

/// A TypeScript client for the operations that `view` enables, as one file with no dependencies.
///
/// It holds no credential and no pinned value: its constructor takes the base URL and the auth.
/// It calls the API directly, so approval and hooks do not apply. Get the view from
/// [`Hub::view`](connectors_core::Hub::view). A large spec takes a while, so call this off async threads.
///
/// # Errors
///
/// If the view is of another kind of connection.
pub fn typescript_sdk(view: &View) -> Result<String> {
    let api = view.guide::<Api>()?;
    // From all of the spec's names, so that switching one operation renames no other.
    let methods = names::of_methods(api.spec.entries().iter().map(|entry| entry.id.as_str()));
    let types = names::Types::new(api.spec.schema_names());
    let mut sdk =
        Sdk { api, view, fixed: view.fixed_arguments().collect(), types, needed: Vec::new() };

    let title = text::line(api.spec.title().unwrap_or("the API"), 100);
    let mut code = format!("{RUNTIME}\n{}\n", text::comment(&format!("A client for {title}.")));
    code.push_str(CLIENT);
    for operation in view.operations() {
        let name = methods.get(operation.id()).map_or("", String::as_str);
        let method = sdk.method(operation, name).unwrap_or_else(|| {
            text::comment(&format!("Left out, since it cannot be used: {}", operation.id()))
        });
        code.extend(["\n", &indented(&method)]);
    }
    code.push_str("}\n\nexport declare namespace types {\n");
    code.extend(sdk.declarations().values().map(|declaration| indented(declaration)));
    Ok(code + "}\n")
}

struct Sdk<'a> {
    api: &'a Api,
    view: &'a View,
    fixed: Vec<String>,
    types: names::Types<'a>,
    /// The named types that are mentioned, and may not be declared yet.
    needed: Vec<String>,
}

impl Sdk<'_> {
    fn method(&mut self, operation: &Operation, name: &str) -> Option<String> {
        let Self { api, view, .. } = *self;
        let position = api.spec.find(operation.id())?;
        let mut signature = Signature::new(api, view, operation, position).ok()?;
        let mut hidden: &[String] = &[];
        if api.setup.hooks.contains_key(operation.id()) {
            // A hook's schema is not what the API takes.
            (signature.definition, hidden) = (api.own_definition(position).ok()?, &self.fixed);
        }
        let Signature { about, reply, definition, .. } = &signature;
        let endpoint = &api.spec.endpoint(position).ok()?;

        let identifier = |name: &str, _| Some(format!("types.{}", self.types.get(name)));
        let format = endpoint.body.as_ref().map(|body| body.format);
        let takes_blobs = matches!(format, Some(BodyFormat::Multipart | BodyFormat::Bytes));
        let code = Code { identifier: &identifier, takes_blobs };
        let inputs = Scope { code: Some(code), hidden, ..signature.inputs(Role::Arguments) };
        let arguments = whole(inputs, &definition.input_schema)?;
        let outputs = Scope {
            code: Some(Code { takes_blobs: false, ..code }),
            ..signature.outputs(Role::Reply)
        };
        let reply = reply.as_ref().filter(|reply| reply.media_type.contains("json"));
        let reply =
            whole(outputs, reply.and_then(|it| it.schema.as_ref()).unwrap_or(&Value::Null))?;

        let (heading, _) = heading(view, operation, api.spec.entries().get(position)?);
        let comment =
            text::comment(&format!("{heading} {}", signature.description(DESCRIPTION_BYTES)));
        let comment = comment.replace("*/", if about.deprecated { "@deprecated */" } else { "*/" });
        let optional =
            if listed(&definition.input_schema, "required").is_empty() { "?" } else { "" };
        let route = route::route(endpoint, |group, name| {
            let mut declared = ["properties", group, "properties", name].into_iter();
            !is_hidden(&self.fixed, name)
                || hidden.is_empty()
                    && declared.try_fold(&definition.input_schema, Value::get).is_some()
        });
        let method = format!(
            "{comment}\n{name}(args{optional}: {}, init?: Init): Promise<Reply<{}>> {{\n  \
             return send(this.$options, {route}, args, init);\n}}",
            arguments.text, reply.text
        );
        self.needed.extend(arguments.mentions.into_iter().chain(reply.mentions));
        Some(method)
    }

    /// The declarations of all that is needed, by identifier.
    ///
    /// TypeScript refuses `type A = B | C; type B = A & D`, which discriminators lead to. So a type
    /// is declared after those that it names outside any object or array, and where that would be a
    /// circle, the name gives way to `unknown`.
    fn declarations(mut self) -> BTreeMap<String, String> {
        let (mut declared, mut met) = (BTreeMap::new(), HashSet::new());
        let mut pending: Vec<(String, bool)> = Vec::new();
        while let Some((name, is_ready)) =
            pending.pop().or_else(|| Some((self.needed.pop()?, false)))
        {
            let schema = self.api.spec.schema(&name).unwrap_or_default();
            if !is_ready {
                if met.insert(name.clone()) {
                    pending.push((name, true));
                    pending.extend(
                        bare_references(&schema).into_iter().map(|it| (it.to_owned(), false)),
                    );
                }
                continue;
            }
            let identifier = |name: &str, is_bare: bool| {
                Some(self.types.get(name)).filter(|it| !is_bare || declared.contains_key(it))
            };
            let code = Some(Code { identifier: &identifier, takes_blobs: false });
            let scope = Scope { code, ..Scope::new(&self.api.spec, &self.fixed, Role::Named) };
            let Some(Rendered { text, mentions }) = whole(scope, &schema) else { continue };
            let own = self.types.get(&name);
            let description = schema.get("description").and_then(Value::as_str);
            let comment =
                description.map(|it| text::comment(&text::prose(it, DESCRIPTION_BYTES)) + "\n");
            declared.insert(
                own.clone(),
                format!("{}export type {own} = {text};", comment.unwrap_or_default()),
            );
            self.needed.extend(mentions);
        }
        declared
    }
}

fn whole(scope: Scope<'_>, schema: &Value) -> Option<Rendered> {
    scope.fit(schema, &[Detail::WHOLE], usize::MAX)
}

/// The types that `schema` names outside any object or array.
fn bare_references(schema: &Value) -> Vec<&str> {
    let (mut pending, mut names) = (vec![schema], Vec::new());
    while let Some(schema) = pending.pop() {
        names.extend(referred(schema));
        pending.extend(["allOf", "anyOf", "oneOf"].into_iter().flat_map(|it| listed(schema, it)));
    }
    names
}

fn indented(code: &str) -> String {
    code.lines().flat_map(|line| ["  ", line, "\n"]).collect()
}

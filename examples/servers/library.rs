//! A GraphQL endpoint on loopback, built on `axum` and the executor of `apollo-compiler`.

use std::io;
use std::net::SocketAddr;

use apollo_compiler::resolvers::{Execution, FieldError, ObjectValue, ResolveInfo, ResolvedValue};
use apollo_compiler::response::{ExecutionResponse, JsonMap};
use apollo_compiler::{ExecutableDocument, Schema};
use axum::http::StatusCode;
use axum::routing::post;
use axum::{Json, Router};
use serde::Deserialize;
use tokio::net::TcpListener;

const SCHEMA: &str = "
type Query { book(isbn: ID!): Book }
type Book { title: String, borrower: String }
";

pub(crate) async fn start() -> io::Result<SocketAddr> {
    let answer = async |Json(request)| execute(&request).map(Json).ok_or(StatusCode::BAD_REQUEST);
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(
        axum::serve(listener, Router::new().route("/graphql", post(answer))).into_future(),
    );
    Ok(address)
}

#[derive(Deserialize)]
struct Request {
    query: String,
    #[serde(default)]
    variables: JsonMap,
}

fn execute(Request { query, variables }: &Request) -> Option<ExecutionResponse> {
    let schema = Schema::parse_and_validate(SCHEMA, "schema").ok()?;
    let document = ExecutableDocument::parse_and_validate(&schema, query, "query").ok()?;
    let execution = Execution::new(&schema, &document).raw_variable_values(variables);
    execution.enable_schema_introspection(true).execute_sync(&Object("Query")).ok()
}

struct Object(&'static str);

impl ObjectValue for Object {
    fn type_name(&self) -> &str {
        self.0
    }

    fn resolve_field<'a>(
        &'a self,
        info: &'a ResolveInfo<'a>,
    ) -> Result<ResolvedValue<'a>, FieldError> {
        Ok(match info.field_name() {
            "book" => ResolvedValue::object(Self("Book")),
            "title" => ResolvedValue::leaf("Sketch of the Analytical Engine"),
            _ => ResolvedValue::leaf("Charles"),
        })
    }
}

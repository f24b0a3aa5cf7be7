//! Gating a query, against parsing and validating it.

use std::hint::black_box;

use apollo_compiler::ExecutableDocument;
use connectors::ConnectorFactory as _;
use connectors::graphql::GraphQlFactory;
use connectors::graphql::executor::{EXECUTE, Graph};
use connectors::prelude::*;
use serde_json::{Map, json};

use crate::Result;
use crate::measure::{Comparison, Effort};

const SCHEMA: &str = include_str!("../../connectors-graphql/tests/it/shop.graphql");
const SMALL: &str = "{ me { name email } }";
const ORDINARY: &str = "query Open($filter: Filter, $first: Int) {
  me { name email recent: orders(first: 3) { id status } }
  orders(filter: $filter, first: $first) { id status buyer { ...Person } }
}
fragment Person on Actor { name email }";

/// The subject is all of `Connector::plan`, up to the text of the request.
pub(crate) async fn speed() -> Result {
    let source = GraphQl::new("https://shop.example.com/graphql").schema_text(SCHEMA);
    let connector = GraphQlFactory::default().build(&serde_json::to_value(&source)?)?;
    let strict = Rules::default().deny("User.salary").pin(Pin::fixed("User.orders", "tenant", 42));
    let variables = json!({"filter": {"status": "OPEN", "ids": ["1", "2"]}, "first": 10});
    for (label, query, rules) in [
        ("three fields", SMALL, Rules::default()),
        ("ordinary", ORDINARY, Rules::default()),
        ("ordinary, a denial and a pin", ORDINARY, strict),
    ] {
        let hub = Hub::builder().add("shop", source.clone().with_policy(rules)).build()?;
        let view = hub.view(&Caller::local(), "shop").await?;
        let schema = view.guide::<Graph>()?.schema();
        let mut arguments = Map::from_iter([("query".into(), query.into())]);
        arguments.extend(query.contains('$').then(|| ("variables".into(), variables.clone())));
        let gate = async || {
            black_box(connector.plan(&view, EXECUTE, arguments.clone())?);
            Ok(())
        };
        let validate = async || {
            let parsed = ExecutableDocument::parse_and_validate(schema, query, "query");
            black_box(parsed.map_err(|it| it.to_string())?);
            Ok(())
        };
        let mut comparison = Comparison::default();
        comparison.measure(Effort { rounds: 101, runs: 50 }, gate, validate).await?;
        comparison.report(label, 1.5);
    }
    Ok(())
}

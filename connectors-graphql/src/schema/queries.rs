//! The questions that ask a server for its schema.

/// Enough for `[[[[T!]!]!]!]!`.
const TYPE_DEPTH: usize = 9;

/// Newest first. A server refuses a query that names anything it does not know.
///
/// They follow the specification's editions of 2025, 2021 and 2016.
pub(crate) fn introspection_queries() -> [String; 3] {
    [2025, 2021, 2016].map(query)
}

fn query(edition: u16) -> String {
    let since = |year, text| if edition >= year { text } else { "" };
    let repeatable = since(2021, "isRepeatable");
    let one_of = since(2025, "isOneOf");
    let all = since(2025, "(includeDeprecated: true)");
    let deprecation = since(2025, "isDeprecated deprecationReason");
    let reference =
        "kind name ofType { ".repeat(TYPE_DEPTH) + "kind name" + &" }".repeat(TYPE_DEPTH);
    format!(
        "query IntrospectionQuery {{ __schema {{
  queryType {{ name }} mutationType {{ name }} subscriptionType {{ name }}
  directives {{ name locations {repeatable} args{all} {{ ...Input }} }}
  types {{
    kind name description {one_of}
    fields(includeDeprecated: true) {{
      name description isDeprecated deprecationReason args{all} {{ ...Input }} type {{ ...Reference }}
    }}
    inputFields{all} {{ ...Input }}
    enumValues(includeDeprecated: true) {{ name description isDeprecated deprecationReason }}
    interfaces {{ name }} possibleTypes {{ name }}
  }}
}} }}
fragment Input on __InputValue {{ name description defaultValue {deprecation} type {{ ...Reference }} }}
fragment Reference on __Type {{ {reference} }}"
    )
}

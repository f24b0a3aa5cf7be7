//! What `graphql_search_schema` finds, and what it shows.

use apollo_compiler::Schema;
use apollo_compiler::schema::ExtendedType;
use connectors_core::{Caller, Connection, Hub, Output, Source, ToolCall, Toolset};
use connectors_graphql::GraphQl;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const LIBRARY: &str = include_str!("library.graphql");

pub(crate) struct Searcher(Toolset);

pub(crate) struct Answer {
    pub(crate) text: String,
    hits: Vec<Value>,
    /// The text, read back.
    pub(crate) schema: Schema,
}

/// Search sends nothing, so nothing serves this URL.
pub(crate) fn endpoint() -> GraphQl {
    GraphQl::new("https://api.invalid/graphql")
}

impl Searcher {
    pub(crate) async fn new(connection: impl Into<Connection>) -> Self {
        let hub = Hub::builder().add("api", connection.into()).build().unwrap();
        Self(hub.toolset(Caller::local()).await.unwrap())
    }

    pub(crate) async fn of(schema: &str) -> Self {
        Self::new(endpoint().schema_text(schema)).await
    }

    async fn library(policy: Value) -> Self {
        let policy = serde_json::from_value(policy).unwrap();
        Self::new(endpoint().schema_text(LIBRARY).with_policy(policy)).await
    }

    /// Checks that two parsers read the answer, and that it defines each type that it names.
    pub(crate) async fn search(&self, query: &str) -> Answer {
        let call = ToolCall::new("api__graphql_search_schema", json!({"query": query}));
        let output = Output::from(self.0.call(call).await.unwrap());
        let text = output.to_text();
        let hits = output.structured.unwrap()["hits"].as_array().unwrap().clone();
        if text.starts_with("Nothing matches") {
            return Answer { text, hits, schema: Schema::new() };
        }
        graphql_parser::parse_schema::<&str>(&text).unwrap_or_else(|it| panic!("{it}\n{text}"));
        let schema = Schema::parse(&text, "slice").unwrap_or_else(|it| panic!("{it}\n{text}"));
        if let Err(flawed) = schema.clone().validate() {
            let names = flawed.errors.iter().filter_map(|it| it.error.unstable_error_name());
            assert!(names.into_iter().all(|it| it != "UndefinedDefinition"), "{flawed}");
        }
        Answer { text, hits, schema }
    }
}

impl Answer {
    fn ids(&self) -> Vec<&str> {
        self.hits.iter().map(|hit| hit["operation"].as_str().unwrap()).collect()
    }

    fn bytes(&self) -> usize {
        json!([self.text, self.hits]).to_string().len()
    }

    #[track_caller]
    pub(crate) fn shows(&self, pieces: &[&str]) {
        for piece in pieces {
            assert!(self.text.contains(piece), "`{piece}` is missing from\n{}", self.text);
        }
    }
}

#[tokio::test]
async fn a_hit_comes_with_its_input_and_result_types() {
    let answer = Searcher::of(LIBRARY).await.search("lend a book").await;
    assert_eq!(answer.ids()[0], "Mutation.createLoan");
    answer.shows(&[
        "mutation: Change",
        "\"Lends a book to a member.\"\n  createLoan(input: LoanInput!): Loan",
        "input LoanInput {\n  bookId: ID!\n  memberId: ID!\n  due: Date\n  branchKey: String!\n}",
        "type Loan {\n  due: Date!",
        "\"A day, as YYYY-MM-DD.\"\nscalar Date",
    ]);
}

#[tokio::test]
async fn recursive_inputs_show_once() {
    Searcher::of(LIBRARY).await.search("catalogue").await.shows(&[
        "catalogue(filter: Filter, first: Int = 20): [Item!]!",
        "input Filter {\n  and: [Filter!]\n  not: Filter\n  title: String\n  binding: Binding = PAPERBACK\n}",
        "enum Binding { HARDBACK PAPERBACK }",
        "union Item = Book | Film",
    ]);
}

#[tokio::test]
async fn a_deep_match_comes_with_a_path_that_the_caller_may_take() {
    let answer = Searcher::of(LIBRARY).await.search("isbn").await;
    let path = "{ catalogue { ... on Book { isbn } } }";
    assert_eq!(answer.hits, [json!({"operation": "Query.catalogue", "path": path})]);
    answer.shows(&[path, "isbn: String"]);

    let narrow =
        Searcher::library(json!({"allow": ["Query.branch"], "deny": ["Branch.manager"]})).await;
    let answer = narrow.search("isbn").await;
    assert_eq!(
        answer.hits[0]["path"],
        "{ branch { shelves { nodes { items { ... on Book { isbn } } } } } }"
    );
    answer.shows(&["shelves(first: Int): ShelfConnection!", "items: [Item!]!"]);
}

#[tokio::test]
async fn the_request_picks_among_paths() {
    let library = Searcher::of(LIBRARY).await;
    assert_eq!(library.search("my passport").await.hits[0]["path"], "{ viewer { passport } }");
    let answer = library.search("passport nationality of a branch manager").await;
    assert_eq!(answer.ids()[0], "Query.branch");
}

#[tokio::test]
async fn other_verbs_find_a_mutation_and_a_question_prefers_a_query() {
    let library = Searcher::of(LIBRARY).await;
    assert_eq!(library.search("add a loan").await.ids()[0], "Mutation.createLoan");
    assert_eq!(library.search("remove a loan").await.ids()[0], "Mutation.deleteLoan");
    assert_eq!(library.search("list loans").await.ids()[0], "Query.viewer");
}

#[tokio::test]
async fn a_name_gives_a_type_or_a_field_in_full() {
    let library = Searcher::of(LIBRARY).await;
    let book = library.search("Book").await;
    assert_eq!(book.schema.get_object("Book").unwrap().fields.len(), 5);
    book.shows(&[
        "type Book implements Node {",
        "blurb: String @deprecated(reason: \"Use `title`.\")",
    ]);
    library.search("Node").await.shows(&["# Node is implemented by Branch, Shelf, Book, Member"]);
    library.search("Query").await.shows(&["type Root {", "payroll: Payroll"]);
    library.search("LoanInput").await.shows(&["branchKey: String!"]);
    assert_eq!(library.search("Mutation.deleteLoan").await.ids(), ["Mutation.deleteLoan"]);
    let nested = library.search("Passport.nationality").await;
    assert_eq!(nested.hits[0]["path"], "{ viewer { passport { nationality } } }");
}

#[tokio::test]
async fn what_the_caller_may_not_use_shows_nowhere() {
    let library = Searcher::library(json!({
        "deny": ["Query.payroll", "Member.passport", "Mutation.deleteLoan"],
        "pins": [
            {"operations": "Query.branch", "argument": "tenant", "value": "1"},
            {"operations": "Mutation.createLoan", "argument": "/input/branchKey", "value": "x"},
        ],
    }))
    .await;
    let hidden =
        ["payroll", "salaries", "passport", "nationality", "deleteloan", "tenant", "branchkey"];
    let whole = Schema::parse(LIBRARY, "library").unwrap();
    for (name, definition) in whole.types.iter().filter(|(_, it)| !it.is_built_in()) {
        let mut queries = vec![name.to_string(), name.to_lowercase()];
        if let ExtendedType::Object(object) = definition {
            queries.extend(
                object.fields.keys().flat_map(|it| [it.to_string(), format!("{name}.{it}")]),
            );
        }
        for query in queries {
            let text = library.search(&query).await.text.to_lowercase();
            assert!(hidden.iter().all(|it| !text.contains(it)), "{query}:\n{text}");
        }
    }
    for query in ["salaries", "nationality", "Passport"] {
        assert_eq!(library.search(query).await.ids(), [""; 0]);
    }
}

#[tokio::test]
async fn an_interface_does_not_give_away_its_other_implementers() {
    let library = Searcher::library(json!({"allow": ["Query.catalogue"]})).await;
    library.search("Node").await.shows(&["# Node is implemented by Book\n"]);
    assert_eq!(library.search("Member").await.ids(), [""; 0]);
}

#[tokio::test]
async fn read_only_shows_no_mutation() {
    let library = Searcher::new(endpoint().schema_text(LIBRARY).read_only()).await;
    for query in ["lend a book", "LoanInput", "Mutation", "Change", "Mutation.createLoan"] {
        let text = library.search(query).await.text;
        assert!(
            !["createLoan", "LoanInput", "Change"].iter().any(|it| text.contains(it)),
            "{text}"
        );
    }
}

/// Tables in a ring, each filtered through the next.
fn tables(names: &[String], columns: usize) -> String {
    let each = |line: &dyn Fn(usize) -> String| String::from_iter((0..columns).map(line));
    let mut sdl = "enum order_by { asc desc }
        input Int_comparison_exp { _eq: Int, _gt: Int, _lt: Int, _in: [Int!], _is_null: Boolean }"
        .to_owned();
    for (t, next) in names.iter().zip(names.iter().cycle().skip(1)) {
        let fields = each(&|at| format!("c{at}: Int "));
        let filters = each(&|at| format!("c{at}: Int_comparison_exp "));
        let orders = each(&|at| format!("c{at}: order_by "));
        sdl += &format!(
            "type {t} {{ {fields} {next}: {next} }}
            input {t}_bool_exp {{ _and: [{t}_bool_exp!] _not: {t}_bool_exp {filters} {next}: {next}_bool_exp }}
            input {t}_order_by {{ {orders} }}
            input {t}_insert_input {{ {fields} }}
            type {t}_mutation_response {{ affected_rows: Int! returning: [{t}!]! }}
            extend type Query {{
              {t}(where: {t}_bool_exp, order_by: [{t}_order_by!], limit: Int): [{t}!]!
              {t}_by_pk(c0: Int!): {t}
            }}
            extend type Mutation {{
              insert_{t}(objects: [{t}_insert_input!]!): {t}_mutation_response
              delete_{t}(where: {t}_bool_exp!): {t}_mutation_response
            }}"
        );
    }
    sdl
}

#[tokio::test]
async fn a_table_comes_with_its_filters() {
    let music = Searcher::of(&tables(&["track", "album", "artist"].map(String::from), 10)).await;
    for query in ["track", "list tracks"] {
        let answer = music.search(query).await;
        assert_eq!(answer.ids()[0], "Query.track");
        assert_eq!(answer.schema.get_object("track").unwrap().fields.len(), 11);
        assert_eq!(answer.schema.get_input_object("track_bool_exp").unwrap().fields.len(), 13);
        answer.shows(&["_is_null: Boolean", "c9: order_by", "enum order_by { asc desc }"]);
    }
    let answer = music.search("add an album").await;
    assert_eq!(answer.ids()[0], "Mutation.insert_album");
    answer.shows(&["input album_insert_input {", "affected_rows: Int!"]);
}

#[tokio::test]
async fn five_hits_stay_within_8_kb_and_say_what_is_left_out() {
    let names = Vec::from_iter((0..20).map(|at| format!("ledger{at}")));
    let answer = Searcher::of(&tables(&names, 300)).await.search("ledger").await;
    assert_eq!(answer.hits.len(), 5);
    assert!(answer.bytes() <= 8000, "{}", answer.bytes());
    answer.shows(&[" more\n", "_eq: Int"]);

    let optional = String::from_iter((0..2000).map(|at| format!("a{at}: Int ")));
    let wide = Searcher::of(&format!("type Query {{ wide(id: ID! {optional}): Int }}")).await;
    wide.search("wide").await.shows(&["wide(id: ID!): Int"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn descriptions_stay_text(text in r#"("|"""|\\|\n|\r|#|\}|\x1b|\u{feff}|\u{2028}|😀|\]\(|\)|type Evil \{ a: Int \}|\PC){0,80}"#) {
        let text = json!(text);
        let sdl = format!(
            "{text} type Query {{ {text} find({text} a: String = {text}): Kind @deprecated(reason: {text}) }}
            {text} enum Kind {{ {text} ONE }}"
        );
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let searcher = runtime.block_on(Searcher::of(&sdl));
        for query in ["find", "Query", "Query.find", "Kind"] {
            let schema = runtime.block_on(searcher.search(query)).schema;
            let own = schema.types.values().filter(|it| !it.is_built_in());
            let names = Vec::from_iter(own.map(|it| it.name().as_str()));
            prop_assert!(matches!(names[..], ["Query", "Kind"] | ["Kind"]), "{names:?}");
        }
    }
}

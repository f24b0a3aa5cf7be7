//! For random grants and documents, what the agent cannot see changes neither a result nor an error.

use std::cell::RefCell;

use connectors_db::Grant;
use fastrand::Rng;
use serde_json::{Value, json};

use super::{Agent, Sandbox, database, set_up};

const ROUNDS: u64 = 8;
const DOCUMENTS: usize = 40;
const ROWS: usize = 12;

const TABLES: &str = "
    CREATE TABLE team (id integer PRIMARY KEY, org {loose}, tier integer, n integer, m integer, word varchar(9));
    CREATE TABLE player (id integer PRIMARY KEY, org {loose}, tier integer, n integer, m integer, word varchar(9),
        team_id integer, FOREIGN KEY (team_id) REFERENCES team (id))";
const NAMES: [&str; 2] = ["team", "player"];
/// Any of these may be hidden.
const COLUMNS: [&str; 3] = ["n", "m", "word"];
const ORGS: [&str; 4] = ["acme", "acme", "ACME", "rival"];

/// A row filter, and the same as a test of a row's `org` and `tier`.
type Filter = (Value, fn(&str, u8) -> bool);

fn filters() -> [Filter; 4] {
    let own = super::shop::own();
    [
        (own.clone(), |org, _| org == "acme"),
        (json!({ "_or": [own, { "tier": { "_eq": 0 } }] }), |org, tier| org == "acme" || tier == 0),
        (json!({ "org": { "_nin": ["rival"] }, "tier": { "_gt": 0 } }), |org, tier| {
            org != "rival" && tier > 0
        }),
        (json!({ "_not": { "org": { "_like": "a%" } } }), |org, _| !org.starts_with('a')),
    ]
}

struct Dice(RefCell<Rng>);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed).into())
    }

    fn roll(&self, sides: usize) -> usize {
        self.0.borrow_mut().usize(..sides)
    }

    fn pick<T: Clone>(&self, items: &[T]) -> T {
        items[self.roll(items.len())].clone()
    }

    fn cell(&self, column: &str) -> &'static str {
        match column {
            "word" => self.pick(&["'ab'", "'Ab'", "'b%'", "''", "NULL"]),
            _ => self.pick(&["0", "1", "2", "-5", "NULL"]),
        }
    }
}

struct Table {
    filter: Filter,
    hidden: Option<&'static str>,
}

/// The rows of one database. `seen` decides what the agent can see, and `unseen` all else.
fn rows(tables: &[Table; 2], seen: &Dice, unseen: &Dice) -> String {
    let mut sql = "DELETE FROM player; DELETE FROM team".to_owned();
    for (name, Table { filter: (_, shows), hidden }) in NAMES.into_iter().zip(tables) {
        let mut tuples = Vec::new();
        // Every team that a player names has to be there, so only later rows come and go.
        for id in 1..=ROWS + unseen.roll(5) {
            let is_shown = id <= ROWS && seen.roll(3) > 0;
            let dice = if is_shown { seen } else { unseen };
            let places = std::iter::repeat_with(|| (dice.pick(&ORGS), dice.pick(&[0, 1, 2])));
            let (org, tier) = { places }.find(|(org, tier)| shows(org, *tier) == is_shown).unwrap();
            let cells = COLUMNS.map(|it| if *hidden == Some(it) { unseen } else { dice }.cell(it));
            let team =
                if name == "player" { format!(", {}", 1 + dice.roll(ROWS)) } else { String::new() };
            tuples.push(format!("({id}, '{org}', {tier}, {}{team})", cells.join(", ")));
        }
        sql += &format!("; INSERT INTO {name} VALUES {}", tuples.join(", "));
    }
    sql
}

/// Writes documents over the visible columns and, now and then, a hidden one. A table is 0 or 1.
struct Author<'a> {
    dice: Dice,
    tables: &'a [Table; 2],
}

impl Author<'_> {
    fn column(&self, table: usize, columns: &[&'static str]) -> &'static str {
        let column = self.dice.pick(columns);
        let is_avoided = self.tables[table].hidden == Some(column) && self.dice.roll(20) > 0;
        if is_avoided { "tier" } else { column }
    }

    fn condition(&self, table: usize, depth: usize) -> String {
        let (dice, inner) = (&self.dice, |table| self.condition(table, depth + 1));
        match if depth < 3 { dice.roll(8) } else { 7 } {
            0 => format!("{{_not: {}}}", inner(table)),
            1 => {
                format!("{{{}: [{}, {}]}}", dice.pick(&["_and", "_or"]), inner(table), inner(table))
            }
            2 | 3 => format!("{{{}: {}}}", ["players", "team"][table], inner(1 - table)),
            _ => {
                let column = self.column(table, &["id", "org", "n", "m", "word"]);
                let tests: &[&str] = match column {
                    "org" | "word" => &[
                        r#"_eq: "acme""#,
                        r#"_neq: "ab""#,
                        r#"_like: "%b%""#,
                        r#"_ilike: "a%""#,
                        r#"_nlike: "r_val""#,
                        "_is_null: true",
                    ],
                    _ => &[
                        "_gt: 0",
                        "_lte: 1",
                        "_neq: 2",
                        "_in: [1, 2, 13]",
                        "_nin: [0]",
                        "_is_null: false",
                    ],
                };
                format!("{{{column}: {{{}}}}}", dice.pick(tests))
            }
        }
    }

    fn arguments(&self, table: usize) -> String {
        let (dice, direction) = (&self.dice, self.dice.pick(&["asc", "desc", "desc_nulls_last"]));
        let key = |table| format!("{{{}: {direction}}}", self.column(table, &["n", "m"]));
        let order = match (dice.roll(3), table) {
            (0, 0) => format!("{{players_aggregate: {{count: {direction}}}}}"),
            (1, 0) => format!("{{players_aggregate: {{sum: {}}}}}", key(1)),
            (0, _) => format!("{{team: {}}}", key(0)),
            _ => key(table),
        };
        let (limit, offset) = (dice.pick(&["2", "5", "null"]), dice.pick(&[0, 0, 1]));
        format!(
            "(where: {}, order_by: {order}, limit: {limit}, offset: {offset})",
            self.condition(table, 0)
        )
    }

    fn shape(&self, table: usize, depth: usize) -> String {
        let related = match (depth < 2 && self.dice.roll(3) > 0, table) {
            (false, _) => String::new(),
            (true, 0) => self.list("players", 1, depth + 1),
            (true, _) => format!("team {}", self.shape(0, depth + 1)),
        };
        format!("{{ id {} {related} }}", self.column(table, &COLUMNS))
    }

    fn list(&self, field: &str, table: usize, depth: usize) -> String {
        let (arguments, shape) = (self.arguments(table), self.shape(table, depth));
        if self.dice.roll(3) > 0 {
            return format!("{field}{arguments} {shape}");
        }
        let column = self.column(table, &["n", "m"]);
        let numbers = format!("count sum {{ {column} }} max {{ {column} }}");
        format!("{field}_aggregate{arguments} {{ aggregate {{ {numbers} }} nodes {shape} }}")
    }

    /// No write sets a unique key or deletes a team, since the engine's refusal would be a known leak.
    fn document(&self) -> String {
        let (dice, table) = (&self.dice, self.dice.roll(2));
        let (name, id, counted) = (NAMES[table], 1 + dice.roll(ROWS + 4), "{ affected_rows }");
        let condition = self.condition(table, 0);
        match (dice.roll(12), table) {
            (0, _) => format!("{{ {name}_by_pk(id: {id}) {} }}", self.shape(table, 0)),
            (1, _) => {
                let change = format!("_inc: {{{}: -1}}", self.column(table, &["n", "tier"]));
                format!("mutation {{ update_{name}(where: {condition}, {change}) {counted} }}")
            }
            (2 | 3, 1) => format!(
                "mutation {{ update_player(where: {condition}, _set: {{team_id: {id}}}) {counted} }}"
            ),
            (4, 1) => {
                format!("mutation {{ delete_player(where: {{id: {{_eq: {id}}}}}) {counted} }}")
            }
            _ => format!("{{ {} }}", self.list(name, table, 0)),
        }
    }
}

pub(crate) async fn what_is_hidden_changes_nothing(db: &dyn Sandbox) {
    set_up(db, TABLES).await;
    let (mut with_rows, mut refused) = (0, 0);
    for seed in 0..ROUNDS {
        let dice = Dice::new(seed);
        let tables = NAMES.map(|_| Table {
            filter: dice.pick(&filters()),
            hidden: COLUMNS.get(dice.roll(4)).copied(),
        });
        let grants = NAMES.into_iter().zip(&tables).fold(database(db), |grants, (name, table)| {
            let grant = table.hidden.into_iter().fold(Grant::all(), Grant::hide);
            grants.grant(name, grant.filter(table.filter.0.clone()))
        });
        let agent = Agent::new(db, grants).await;
        let author = Author { dice, tables: &tables };
        let documents: Vec<_> = (0..DOCUMENTS).map(|_| author.document()).collect();

        let mut runs = [Vec::new(), Vec::new()];
        for (unseen, answers) in (1000 + 2 * seed..).zip(&mut runs) {
            db.run(&rows(&tables, &Dice::new(100 + seed), &Dice::new(unseen))).await;
            for document in &documents {
                answers.push(agent.call(document, json!({})).await.map(|it| it.to_text()));
            }
        }
        for (document, (first, second)) in documents.iter().zip(runs[0].iter().zip(&runs[1])) {
            assert_eq!(first, second, "seed {seed}: {document}");
            with_rows += usize::from(first.as_ref().is_ok_and(|text| text.contains(r#""id":"#)));
            refused += usize::from(first.is_err());
        }
    }
    assert!(
        with_rows > 100 && (5..80).contains(&refused),
        "{with_rows} with rows, {refused} refused"
    );
}

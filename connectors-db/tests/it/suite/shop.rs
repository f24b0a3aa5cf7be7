//! The database that most cases use. The agent's tenant is `acme`.

use connectors_db::{Database, Grant};
use serde_json::{Value, json};

use super::{Agent, Sandbox, database, set_up};

/// Invoice 5 is a hidden row of a visible customer, and invoice 6 a visible row of a hidden one.
const SHOP: &str = "
    CREATE TABLE customer (
        id {serial} PRIMARY KEY, org {loose} NOT NULL, name varchar(50) NOT NULL,
        email varchar(50) UNIQUE, secret varchar(50), score integer CHECK (score >= 0));
    CREATE TABLE invoice (
        id {serial} PRIMARY KEY, org {loose} NOT NULL, customer_id integer,
        total decimal(10,2) NOT NULL, issued date,
        FOREIGN KEY (customer_id) REFERENCES customer (id));
    CREATE TABLE item (
        invoice_id integer NOT NULL, place integer NOT NULL, title varchar(50),
        PRIMARY KEY (invoice_id, place),
        FOREIGN KEY (invoice_id) REFERENCES invoice (id) ON DELETE CASCADE);
    CREATE TABLE refund (
        id {serial} PRIMARY KEY, invoice_id integer, place integer, reason varchar(50),
        FOREIGN KEY (invoice_id, place) REFERENCES item (invoice_id, place) ON DELETE CASCADE);
    CREATE TABLE payroll (id integer PRIMARY KEY, salary integer);
    INSERT INTO customer (org, name, email, secret, score) VALUES
        ('acme', 'Ada', 'ada@acme.test', 'hush-1', 30), ('acme', 'Bob', NULL, 'hush-2', NULL),
        ('acme', 'Cy 100%', NULL, 'hush-3', 10), ('rival', 'Zed', 'zed@rival.test', 'hush-4', 99),
        ('ACME', 'Loud', NULL, 'hush-5', 5);
    INSERT INTO invoice (org, customer_id, total, issued) VALUES
        ('acme', 1, 10.10, '2024-01-05'), ('acme', 1, 20.20, '2024-02-10'), ('acme', 2, 5, NULL),
        ('rival', 4, 999, NULL), ('rival', 1, 777, NULL), ('acme', 4, 1.50, NULL), ('acme', NULL, 2, NULL);
    INSERT INTO item VALUES (1, 1, 'pen'), (1, 2, 'ink'), (2, 1, 'pad'), (4, 1, 'gold');
    INSERT INTO refund (invoice_id, place, reason) VALUES (1, 2, 'dry'), (4, 1, 'fake');
    INSERT INTO payroll VALUES (1, 5000)";

pub(super) fn own() -> Value {
    json!({ "org": { "_eq": { "$caller": "tenant" } } })
}

/// Fills the database, and gives its usual grants.
pub(super) async fn stock(db: &dyn Sandbox) -> Database {
    set_up(db, SHOP).await;
    database(db)
        .grant("customer", Grant::all().hide("secret").filter(own()))
        .grant("invoice", Grant::all().filter(own()))
        .grant("item", Grant::all().filter(json!({ "invoice": own() })))
        .grant("refund", Grant::read().filter(json!({ "item": { "invoice": own() } })))
}

pub(super) async fn open(db: &dyn Sandbox) -> Agent {
    Agent::new(db, stock(db).await).await
}

/// Every row and column, to show that nothing has changed.
pub(super) async fn contents(db: &dyn Sandbox) -> Value {
    let tables = ["customer", "invoice", "item", "refund"];
    let all = tables.into_iter().fold(database(db), |all, table| all.grant(table, Grant::read()));
    let query = "{ customer { id org name email secret score } invoice { id org customer_id total }
        item { invoice_id place title } refund { id } }";
    Agent::new(db, all).await.data(query).await
}

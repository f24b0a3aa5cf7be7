//! Types, collations, and what the servers would change without a word.

use super::*;
use crate::support::assert_fails;

on_both!(
    every_type_comes_back_as_it_went_in,
    finds_a_row_by_a_value_of_each_type,
    nothing_is_cut_or_rounded,
    values_outside_the_standard_can_be_read,
    a_row_filter_is_exact_under_any_collation,
    like_ignores_neither_case_nor_accents,
    numbers_stay_exact_in_aggregates_and_increments,
    a_written_row_is_found_again_without_returning,
    a_trigger_that_sets_the_key_does_not_fool_the_row_filter,
    errors_tell_nothing_of_hidden_rows,
    a_wide_and_long_result_is_whole,
);

/// A column's type, a value of it in JSON, and a value next to that.
const TYPES: &[(&str, &str, &str)] = &[
    ("tinyint(1)", "true", "false"),
    ("bit(1)", "true", "false"),
    ("bit(12)", "2049", "2048"),
    ("tinyint", "-128", "-127"),
    ("int unsigned", "4294967295", "4294967294"),
    ("bigint", r#""-9223372036854775807""#, r#""-9223372036854775808""#),
    ("bigint unsigned", r#""18446744073709551615""#, r#""18446744073709551614""#),
    ("decimal(29,9)", r#""12345678901234567890.123456789""#, r#""12345678901234567890.123456788""#),
    (
        "decimal(40,0)",
        r#""1234567890123456789012345678901234567891""#,
        r#""1234567890123456789012345678901234567892""#,
    ),
    ("float", "0.1", "0.2"),
    ("double", "0.30000000000000004", "0.3"),
    ("year", "2024", "2025"),
    ("date", r#""2024-02-29""#, r#""2024-03-01""#),
    ("time(3)", r#""13:45:00.25""#, r#""13:45:00""#),
    ("datetime(6)", r#""2024-03-31T02:30:00.000001""#, r#""2024-03-31T02:30:00""#),
    ("timestamp NULL", r#""2024-01-31T23:30:00Z""#, r#""2024-01-31T23:30:01Z""#),
    ("text", r#""a😀'\\:b?""#, r#""b""#),
    ("varchar(9) CHARACTER SET latin1", r#""é""#, r#""f""#),
    ("varchar(9) COLLATE utf8mb4_bin", r#""a""#, r#""A""#),
    ("varbinary(4)", r#""/wCA""#, r#""/wCB""#),
    ("set('a','b')", r#""a,b""#, r#""a""#),
    ("enum('😀','b')", r#""😀""#, r#""b""#),
    ("point", r#""POINT(1 2)""#, r#""POINT(2 1)""#),
];

/// The table `t` with a column for each type, the value in row 1, and the next one in row 2.
async fn typed(server: Server) -> (Space, Client) {
    let each = || TYPES.iter().enumerate();
    let columns: String = each().map(|(at, (ty, ..))| format!(", c{at} {ty}")).collect();
    let space = server.with(&format!("CREATE TABLE t (id int PRIMARY KEY{columns})")).await;
    let client = space.client(space.granting("t", Grant::all())).await;
    let one: String = each().map(|(at, (_, it, _))| format!(" c{at}: {it}")).collect();
    let two: String = each().map(|(at, (.., it))| format!(" c{at}: {it}")).collect();
    let rows = format!("[{{id: 1{one}}}, {{id: 2{two}}}]");
    data(&client, &format!("mutation {{ insert_t(objects: {rows}) {{ affected_rows }} }}")).await;
    (space, client)
}

async fn every_type_comes_back_as_it_went_in(server: Server) {
    let (space, client) = typed(server).await;
    let names: String = (0..TYPES.len()).map(|at| format!(" c{at}")).collect();
    // A list under a parent passes through a window and a derived table.
    space.run("CREATE TABLE p (id int PRIMARY KEY); INSERT INTO p VALUES (1)").await;
    space
        .run("ALTER TABLE t ADD p_id int DEFAULT 1, ADD FOREIGN KEY (p_id) REFERENCES p (id)")
        .await;
    let nested = space.client(space.granting("t", Grant::read()).grant("p", Grant::read())).await;
    let plain = data(&client, &format!("{{ t {{{names} }} }}")).await;
    let nested = data(&nested, &format!("{{ p {{ ts {{{names} }} }} }}")).await;
    assert_eq!(plain["t"], nested["p"][0]["ts"]);
    for (at, (ty, one, two)) in TYPES.iter().enumerate() {
        let found = [0, 1].map(|row| plain["t"][row][format!("c{at}")].to_string());
        assert_eq!(found, [*one, *two], "{ty}");
    }
    // The server's own zone is +05:30.
    assert_eq!(
        space.value::<String>("SELECT concat(c15) FROM t WHERE id = 1").await,
        "2024-02-01 05:00:00"
    );
    let most = data(&client, "{ t_aggregate { aggregate { max { c2 c9 c15 } } } }").await;
    let expected = json!({ "c2": 2049, "c9": 0.2, "c15": "2024-01-31T23:30:01Z" });
    assert_eq!(most["t_aggregate"]["aggregate"]["max"], expected);
}

async fn finds_a_row_by_a_value_of_each_type(server: Server) {
    let (_space, client) = typed(server).await;
    for (at, (ty, one, two)) in TYPES.iter().enumerate() {
        // The second value runs the statement that the first one prepared.
        for (id, it) in [(1, one), (2, two)] {
            for test in [format!("_eq: {it}"), format!("_in: [{it}, {it}]")] {
                let found = ids(&client, &format!("where: {{c{at}: {{{test}}}}}")).await;
                assert_eq!(found, [id], "{ty} {test}");
            }
        }
    }
    assert_eq!(
        ids(&client, "where: {c6: {_gt: -1}, c4: {_gt: -1}, c3: {_lt: 1000}}").await,
        [1, 2]
    );
}

async fn nothing_is_cut_or_rounded(server: Server) {
    let space = server.with("CREATE TABLE t (id int PRIMARY KEY, word varchar(3), small tinyint unsigned, price decimal(4,2), at datetime, moment timestamp NULL, old varchar(3) CHARACTER SET latin1)").await;
    let client = space.client(space.granting("t", Grant::all())).await;
    let insert =
        |value| format!("mutation {{ insert_t_one(object: {{id: 1, {value}}}) {{ id }} }}");
    for value in [
        r#"word: "abcd""#,
        r#"word: "abc ""#,
        "small: 256",
        "small: -1",
        "price: 100",
        "price: 1.005",
        r#"at: "2024-01-31T23:59:59.5""#,
        r#"moment: "1960-01-01T00:00:00Z""#,
        r#"old: "😀""#,
    ] {
        assert_fails(ask(&client, &insert(value)).await, ErrorKind::InvalidArguments, &["value"]);
    }
    data(&client, &insert(r#"word: "ab ", price: 99.990, at: "2024-01-31T23:59:59.000Z""#)).await;
}

async fn values_outside_the_standard_can_be_read(server: Server) {
    let space = server
        .with(
            "
        CREATE TABLE t (day date, span time, flag tinyint(1), doc json, size enum('it''s', 'a,b'));
        INSERT INTO t VALUES ('0000-00-00', '-838:59:59', 2, '{\"n\": 9007199254740993}', 'it''s')",
        )
        .await;
    let client = space.client(space.granting("t", Grant::read())).await;
    let row = json!({
        "day": "0000-00-00", "span": "-838:59:59", "flag": 2, "doc": { "n": "9007199254740993" }, "size": "it's",
    });
    assert_eq!(data(&client, "{ t { day span flag doc size } }").await["t"], json!([row]));
}

async fn a_row_filter_is_exact_under_any_collation(server: Server) {
    for ty in [
        "",
        "COLLATE utf8mb4_general_ci",
        "COLLATE utf8mb4_bin",
        "CHARACTER SET latin1",
        "CHARACTER SET utf16",
    ] {
        let space = server.with(&format!("
            CREATE TABLE t (id int PRIMARY KEY, org varchar(9) {ty}, KEY (org));
            INSERT INTO t VALUES (1, 'acme'), (2, 'ACME'), (3, 'acmé'), (4, 'acme '), (5, '42abc'), (6, '42');
            CREATE TABLE one (org varchar(9) {ty} PRIMARY KEY); INSERT INTO one VALUES ('ACME ')")).await;
        for (test, shown) in [
            (json!({ "_eq": "acme" }), vec![1]),
            (json!({ "_in": ["acmé", "42"] }), vec![3, 6]),
            (json!({ "_neq": "acme" }), vec![2, 3, 4, 5, 6]),
        ] {
            let grant = Grant::read().filter(json!({ "org": test }));
            let client = space.client(space.granting("t", grant.clone()).grant("one", grant)).await;
            assert_eq!(ids(&client, "limit: 9").await, shown, "{ty} {test}");
            if shown == [1] {
                // An optimizer may put the agent's value, or the filter's, in the column's place.
                let found =
                    data(&client, r#"{ one { org } one_by_pk(org: "acme") { org } }"#).await;
                assert_eq!(found, json!({ "one": [], "one_by_pk": null }), "{ty}");
                assert_eq!(ids(&client, r#"where: {org: {_eq: "acme"}}"#).await, [1], "{ty}");
            }
        }
        let number = space.granting("t", Grant::read().filter(json!({ "org": { "_eq": 42 } })));
        let problems = format!("{:?}", space.client(number).await.tools.problems());
        assert!(problems.contains("takes text"), "{problems}");
    }
}

async fn like_ignores_neither_case_nor_accents(server: Server) {
    let space = server
        .with(
            r"
        CREATE TABLE t (id int PRIMARY KEY, name varchar(9) CHARACTER SET latin1);
        INSERT INTO t VALUES (1, 'été'), (2, 'ÉTÉ'), (3, 'ete'), (4, 'ete '), (5, 'e%\')",
        )
        .await;
    let client = space.client(space.granting("t", Grant::read())).await;
    for (test, found) in [
        (r#"_like: "ete""#, vec![3]),
        (r#"_like: "_t_""#, vec![1, 3]),
        (r#"_ilike: "Ét%""#, vec![1, 2]),
        (r#"_like: "e\\%\\\\""#, vec![5]),
        (r#"_like: "😀%""#, vec![]),
    ] {
        assert_eq!(ids(&client, &format!("where: {{name: {{{test}}}}}")).await, found, "{test}");
    }
}

async fn numbers_stay_exact_in_aggregates_and_increments(server: Server) {
    let space = server.with("
        CREATE TABLE t (id int PRIMARY KEY, n int, big bigint unsigned, price decimal(30,2));
        INSERT INTO t VALUES (1, 1, 18446744073709551615, 1234567890123456789012.34), (2, 0, 1, 0), (3, 0, 0, 0)").await;
    let client = space.client(space.granting("t", Grant::all())).await;
    let found = data(&client, "{ t_aggregate { aggregate { avg { n } sum { big } } } }").await;
    let expected = json!({ "avg": { "n": 1.0 / 3.0 }, "sum": { "big": "18446744073709551616" } });
    assert_eq!(found["t_aggregate"]["aggregate"], expected);
    let add = |id, amounts| {
        format!(
            "mutation {{ row: update_t_by_pk(pk_columns: {{id: {id}}}, _inc: {{{amounts}}}) {{ big price }} }}"
        )
    };
    let row = json!({ "big": "18446744073709551614", "price": "1234567890123456789012.35" });
    assert_eq!(data(&client, &add(1, "big: -1, price: 0.01")).await["row"], row);
    assert_fails(ask(&client, &add(3, "big: -1")).await, ErrorKind::InvalidArguments, &["range"]);
}

async fn a_written_row_is_found_again_without_returning(server: Server) {
    let space = server
        .with(
            "
        CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, n int DEFAULT 7, twice int AS (n * 2));
        CREATE TABLE keyless (code varbinary(4) NOT NULL UNIQUE, n int);
        CREATE TABLE made (id varchar(40) DEFAULT (uuid()) PRIMARY KEY, n int)",
        )
        .await;
    let database = space.granting("t", Grant::all()).grant("keyless", Grant::all());
    let client = space.client(database.grant("made", Grant::all())).await;
    let written = data(
        &client,
        r#"mutation {
        new: insert_t(objects: [{}, {id: 0}, {id: -5}, {id: 9}, {n: 1}]) { returning { id } }
        same: update_t(where: {id: {_eq: 1}}, _set: {n: 7}) { affected_rows }
        moved: update_t_by_pk(pk_columns: {id: 9}, _set: {id: 8, n: 2}) { id twice }
        insert_keyless_one(object: {code: "/w=="}) { code }
        update_keyless(where: {n: {_is_null: true}}, _set: {n: 1}) { returning { n } }
    }"#,
    )
    .await;
    let expected = json!({
        "new": { "returning": ([1, 0, -5, 9, 10].map(|id| json!({ "id": id }))) },
        "same": { "affected_rows": 1 },
        "moved": { "id": 8, "twice": 4 },
        "insert_keyless_one": { "code": "/w==" },
        "update_keyless": { "returning": [{ "n": 1 }] },
    });
    assert_eq!(written, expected);

    let insert = "mutation { insert_made_one(object: {n: 1}) { n } }";
    if server == Server::MySql {
        assert_fails(ask(&client, insert).await, ErrorKind::InvalidArguments, &["give the key"]);
        assert_eq!(space.value::<u8>("SELECT count(*) FROM made").await, 0);
    } else {
        assert_eq!(data(&client, insert).await["insert_made_one"], json!({ "n": 1 }));
    }
}

async fn a_trigger_that_sets_the_key_does_not_fool_the_row_filter(server: Server) {
    let sql = "
        CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1), (2, 1);
        CREATE TRIGGER numbers BEFORE INSERT ON t FOR EACH ROW SET NEW.id = NEW.id + 100;
        CREATE TRIGGER keeps BEFORE UPDATE ON t FOR EACH ROW SET NEW.id = OLD.id";
    let space = server.with(sql).await;
    let grant = Grant::all().filter(json!({ "n": { "_lt": 5 } }));
    let client = space.client(space.granting("t", grant)).await;
    for write in [
        "insert_t_one(object: {id: 1, n: 9})",
        "update_t_by_pk(pk_columns: {id: 2}, _set: {id: 1, n: 9})",
    ] {
        ask(&client, &format!("mutation {{ {write} {{ id }} }}")).await.unwrap_err();
        assert_eq!(space.value::<u8>("SELECT max(n) FROM t").await, 1, "{write}");
    }
    data(&client, "mutation { update_t_by_pk(pk_columns: {id: 2}, _set: {n: 4}) { id } }").await;
}

async fn errors_tell_nothing_of_hidden_rows(server: Server) {
    let space = server.with("
        CREATE TABLE t (id int PRIMARY KEY, org varchar(9), n bigint, secret varchar(9) DEFAULT 'canary',
            UNIQUE (n, secret), CONSTRAINT canary CHECK (n <> 5), old varchar(9) CHARACTER SET latin1, place point);
        INSERT INTO t (id, org, n) VALUES (1, 'ours', 1), (2, 'theirs', 9223372036854775807);
        CREATE VIEW v AS SELECT id, org, n + 1 AS more FROM t;
        CREATE TRIGGER guard BEFORE DELETE ON t FOR EACH ROW SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'canary'").await;
    let ours = json!({ "org": { "_eq": "ours" } });
    let database = space.granting("t", Grant::all().hide("secret").filter(ours.clone()));
    let client = space.client(database.grant("v", Grant::read().filter(ours))).await;
    for (write, words) in [
        ("insert_t_one(object: {id: 3, n: 1})", "unique"),
        ("insert_t_one(object: {id: 3, n: 5})", "constraint"),
        ("delete_t_by_pk(id: 1)", "trigger"),
    ] {
        let error = ask(&client, &format!("mutation {{ {write} {{ id }} }}")).await.unwrap_err();
        assert!(error.message().contains(words) && !error.message().contains("canary"), "{error}");
    }
    // Each of these can raise an error, which must not depend on whether a hidden row has the id.
    for (table, test) in [
        ("v", "more: {_gt: 0}"),
        ("t", r#"old: {_eq: "😀"}"#),
        ("t", r#"place: {_eq: "no point"}"#),
    ] {
        let mut answers = Vec::new();
        for id in [2, 99] {
            let query = format!("{{ {table}(where: {{id: {{_eq: {id}}}, {test}}}) {{ id }} }}");
            answers.push(Output::from(ask(&client, &query).await).to_text());
        }
        assert_eq!(answers[0], answers[1], "{test}");
    }
}

/// MariaDB would cut a JSON aggregate at 1 MiB.
async fn a_wide_and_long_result_is_whole(server: Server) {
    let space = server.with(&format!("{NUMBERS}
        CREATE TABLE p (id int PRIMARY KEY); INSERT INTO p VALUES (1);
        CREATE TABLE t (id int PRIMARY KEY, p_id int, body text, FOREIGN KEY (p_id) REFERENCES p (id));
        INSERT INTO t SELECT n, 1, repeat('x', 2000) FROM number")).await;
    let client = space.client(space.granting("t", Grant::read()).grant("p", Grant::read())).await;
    let found = data(&client, "{ p { ts(limit: 1000) { body } } }").await;
    assert!(found["p"][0]["ts"] == json!(vec![json!({ "body": "x".repeat(2000) }); 1000]));
}

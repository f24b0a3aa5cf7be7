//! Discovery.

use connectors::db::{KeyAction, TableKind, Type};

use super::*;
use crate::support::assert_fails;

on_both!(
    describes_tables_in_every_database_of_the_user,
    a_cascade_is_stopped_where_the_user_may_only_read,
    takes_the_same_queries_for_two_thousand_tables,
);

async fn describes_tables_in_every_database_of_the_user(server: Server) {
    let other = server.with("CREATE TABLE parent (a int, b int, PRIMARY KEY (b, a)); INSERT INTO parent VALUES (1, 2)").await;
    let unseen = server.with("CREATE TABLE unseen (id int)").await;
    let space = server.with(&format!(r#"
        CREATE TABLE t (
            id int unsigned AUTO_INCREMENT PRIMARY KEY COMMENT 'Its nümber', x int, y int, doc json,
            size enum('s', 'it''s', 'a\b') NOT NULL DEFAULT 's', name text, twice int AS ("a`:b?" * 2),
            changed timestamp DEFAULT CURRENT_TIMESTAMP, "a`:b?" int,
            FOREIGN KEY (y, x) REFERENCES {0}.parent (B, A) ON DELETE SET NULL
        ) COMMENT 'Things';
        INSERT INTO t (x, y) VALUES (1, 2);
        CREATE VIEW v AS SELECT id FROM t;
        CREATE TABLE gone (id int); CREATE VIEW broken AS SELECT id FROM gone; DROP TABLE gone;
        CREATE TABLE old (id int PRIMARY KEY) ENGINE = MyISAM"#, other.name)).await;
    space.run(&format!("GRANT ALL ON {}.* TO {}", other.name, space.name)).await;

    let catalog = suite::catalog(&space).await;
    assert_eq!(catalog.default_schema, space.name);
    assert!(catalog.tables.iter().all(|it| it.schema != unseen.name));
    let table = |name| catalog.tables.iter().find(|it| it.name == name).unwrap();
    assert_eq!(catalog.tables.len(), 4);
    assert_eq!(table("parent").primary_key, ["b", "a"]);
    assert_eq!((table("v").kind, &table("v").comment), (TableKind::View, &None));
    assert_eq!(table("t").comment.as_deref(), Some("Things"));
    let [id, _, _, doc, size, name, twice, changed, _] = table("t").columns.as_slice() else {
        panic!()
    };
    assert_eq!(
        (&id.ty, id.is_serial, id.comment.as_deref()),
        (&Type::BigInt, true, Some("Its nümber"))
    );
    assert_eq!(doc.ty, Type::Json);
    assert_eq!(size.ty, Type::Enum(["s", "it's", r"a\b"].map(String::from).into()));
    assert!(size.has_default && !size.is_nullable && name.is_loose && twice.is_generated);
    assert!(changed.has_default && !changed.is_generated);
    let [key] = table("t").foreign_keys.as_slice() else { panic!() };
    assert_eq!((key.columns.join(" "), key.references.join(" ")), ("y x".into(), "b a".into()));
    assert_eq!((key.on_delete, key.on_update), (KeyAction::Reset, KeyAction::Refuse));

    let database =
        space.granting("t", Grant::read()).grant(format!("{}.parent", other.name), Grant::read());
    let found = data(&space.client(database).await, "{ t { parent { a b } } }").await;
    assert_eq!(found["t"], json!([{ "parent": { "a": 1, "b": 2 } }]));
    let problems = space.client(space.granting("old", Grant::all())).await.tools.problems();
    assert!(format!("{problems:?}").contains("MyISAM, cannot roll a write back"), "{problems:?}");
}

async fn a_cascade_is_stopped_where_the_user_may_only_read(server: Server) {
    let space = server
        .with(
            "
        CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2);
        CREATE TABLE child (t_id int, FOREIGN KEY (t_id) REFERENCES t (id) ON DELETE CASCADE);
        INSERT INTO child VALUES (1)",
        )
        .await;
    let name = &space.name;
    space
        .run(&format!(
            "REVOKE ALL ON * FROM {name}; GRANT SELECT ON * TO {name}; GRANT DELETE ON t TO {name}"
        ))
        .await;
    let client = space.client(space.granting("t", Grant::all())).await;
    let delete = |id| format!("mutation {{ delete_t_by_pk(id: {id}) {{ id }} }}");
    assert_fails(ask(&client, &delete(1)).await, ErrorKind::Denied, &["cascade"]);
    data(&client, &delete(2)).await;
    let insert = ask(&client, "mutation { insert_t_one(object: {id: 3}) { id } }").await;
    assert_fails(insert, ErrorKind::Denied, &["this connection's user"]);
}

async fn takes_the_same_queries_for_two_thousand_tables(server: Server) {
    let mut counts = Vec::new();
    for size in [1, 2000] {
        // Tables in memory are the quickest to make.
        let create = |at| {
            format!("CREATE TABLE t{at} (id int PRIMARY KEY, name varchar(9)) ENGINE = MEMORY;")
        };
        let space = server.with(&(0..size).map(create).collect::<String>()).await;
        let tables = suite::catalog(&space).await.tables;
        assert_eq!(tables.iter().filter(|it| it.primary_key == ["id"]).count(), size);
        counts.push(space.logged("count(*)", "sql_text LIKE '%information_schema%'").await);
        space.run(&format!("DROP DATABASE {}", space.name)).await;
    }
    assert!(counts[0] > 0 && counts[0] == counts[1], "{counts:?}");
}

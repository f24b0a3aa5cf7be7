//! The database connector through a real hub.
#![cfg(feature = "sqlite")]
#![allow(clippy::indexing_slicing, clippy::unwrap_used, reason = "a panic fails its test")]

use connectors_core::policy::Approval;
use connectors_core::{Caller, Decision, Hub, Outcome, Output, Source, ToolCall};
use connectors_db::{Database, Grant};
use serde_json::json;

#[tokio::test]
async fn smoke() {
    let _ = Approval::Allow;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.db");
    rusqlite::Connection::open(&file).unwrap().execute_batch("
      create table artist(id integer primary key, org text not null collate nocase, name text, secret text, born datetime);
      create table album(code text primary key, artist_id int references artist on delete cascade, price numeric(10,2));
      create table track(id integer primary key, album text references album(code));
      insert into artist values (1,'local','A','s','2020-01-01 10:00:00'),(2,'LOCAL','B','s',null),(3,'local','É','s',null);
      insert into album values ('a',1,0.1),('b',1,0.2),('c',2,5); insert into track values (1,'a'),(2,'a');").unwrap();
    let db = Database::new(format!("sqlite:{}", file.display()))
        .grant(
            "artist",
            Grant::all().hide("secret").filter(json!({"org": {"_eq": {"$caller": "tenant"}}})),
        )
        .grant(
            "album",
            Grant::all().note("Records").filter(json!({"artist": {"org": {"_eq": "local"}}})),
        )
        .grant("track", Grant::all());
    let hub = Hub::builder().add("db", db.with_limits(Default::default())).build().unwrap();
    let tools = hub.toolset(Caller::local()).await.unwrap();
    println!("{:?}", tools.problems());
    println!(
        "{}",
        Output::from(
            tools
                .call(ToolCall::new(
                    "db__graphql_search_schema",
                    json!({"query": "albums of artist"})
                ))
                .await
        )
        .to_text()
    );
    for query in [
        "{artist(order_by:{albums_aggregate:{count:desc}}){__typename id born albums(limit:5){code price tracks{id} artist{name}} albums_aggregate{aggregate{count sum{price}}}}}",
        r#"{artist(where:{name:{_ilike:"é%"}}){name} a:artist(where:{born:{_gte:"2020-01-01T09:00:00"}}){id} artist_by_pk(id:2){id} album_aggregate{aggregate{avg{price} max{code}} nodes{code}}}"#,
        r#"mutation{insert_artist_one(object:{name:"N"}){id org} update_album(where:{code:{_eq:"a"}},_inc:{price:0.2}){affected_rows returning{price}}}"#,
        r#"mutation{insert_album_one(object:{code:"z",artist_id:2}){code}}"#,
        r#"mutation{insert_album_one(object:{code:"z",artist_id:99}){code}}"#,
        r#"mutation{delete_artist_by_pk(id:1){id}}"#,
        r#"mutation{delete_track(where:{id:{_gt:0}}){affected_rows} delete_artist_by_pk(id:1){id albums{code}}}"#,
    ] {
        let mut out =
            tools.call(ToolCall::new("db__graphql_execute", json!({"query": query}))).await;
        if let Ok(Outcome::NeedsApproval(pending)) = &out {
            hub.decide(&Caller::local(), &pending.id, Decision::Approve).await.unwrap();
            out = hub.resume(Caller::local(), &pending.id).await;
        }
        println!("{}", Output::from(out).to_text());
    }
}

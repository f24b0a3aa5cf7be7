//! Three queries on Chinook, against the same SQL by hand and against PostGraphile.

use std::cell::Cell;
use std::path::Path;
use std::process::Stdio;
use std::{env, fs};

use connectors::prelude::*;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt as _, BufReader};
use tokio::process::{Child, Command};
use tokio_postgres::types::Type;
use tokio_postgres::{Client, NoTls};

use crate::Result;
use crate::measure::{Comparison, Effort, input};

const EFFORT: Effort = Effort { rounds: 40, runs: 50 };
const BY_HAND: f64 = 2.0;
const POSTGRAPHILE: f64 = 0.25;

struct Case {
    label: &'static str,
    ours: &'static str,
    postgraphile: &'static str,
    /// A statement for each level. `$1` is `key`, and then the first column of the level above.
    levels: &'static [&'static str],
    key: i32,
}

const CASES: [Case; 3] = [
    Case {
        label: "one track",
        ours: "{ track_by_pk(track_id: 7) { track_id name milliseconds } }",
        postgraphile: "{ trackByTrackId(trackId: 7) { trackId name milliseconds } }",
        levels: &["SELECT track_id, name, milliseconds FROM track WHERE track_id = $1"],
        key: 7,
    },
    Case {
        label: "100 tracks",
        ours: "{ track(where: {genre_id: {_eq: 1}}, order_by: {track_id: asc}, limit: 100) { track_id name milliseconds } }",
        postgraphile: "{ allTracks(condition: {genreId: 1}, first: 100) { nodes { trackId name milliseconds } } }",
        levels: &[
            "SELECT track_id, name, milliseconds FROM track WHERE genre_id = $1 ORDER BY track_id LIMIT 100",
        ],
        key: 1,
    },
    Case {
        label: "three levels",
        ours: "{ artist(order_by: {artist_id: asc}, limit: 10) { name albums { title tracks { name milliseconds } } } }",
        postgraphile: "{ allArtists(first: 10) { nodes { name albumsByArtistId { nodes { title tracksByAlbumId { nodes { name milliseconds } } } } } } }",
        levels: &[
            "SELECT artist_id, name FROM artist ORDER BY artist_id LIMIT $1",
            "SELECT album_id, artist_id, title FROM album WHERE artist_id = ANY ($1) ORDER BY album_id",
            "SELECT track_id, album_id, name, milliseconds FROM track WHERE album_id = ANY ($1) ORDER BY track_id",
        ],
        key: 10,
    },
];

pub(crate) async fn chinook() -> Result {
    let (Some(data), Some(modules)) = (input("BENCH_CHINOOK"), input("BENCH_POSTGRAPHILE")) else {
        return Ok(());
    };
    let server = env::var("POSTGRES_URL")?;
    let server = server.rsplit_once('/').ok_or("POSTGRES_URL names no database")?.0;
    let url = format!("{server}/chinook?sslmode=disable");
    let script = fs::read_to_string(data.join("Chinook_PostgreSql.sql"))?;
    let tables = script.split_once(r"\c chinook;").ok_or("this is not Chinook 1.4.5")?.1;
    connect(&format!("{server}/postgres")).await?.batch_execute("CREATE DATABASE chinook").await?;
    let client = connect(&url).await?;
    client.batch_execute(&format!("{tables}; ANALYZE")).await?;

    let granted = ["artist", "album", "track"].into_iter();
    let database =
        granted.fold(Database::new(url.clone()), |it, name| it.grant(name, Grant::read()));
    let network = Network::default().allow("127.0.0.1");
    let hub = Hub::builder().network(network).add("db", database).build()?;
    let tools = hub.toolset(Caller::local()).await?;
    let peer = PostGraphile::start(&modules, &url).await?;

    // A model seldom writes the same text twice, so no cache of documents may help.
    let count = Cell::new(0);
    let fresh =
        |body| json!({ "query": format!("query Q{} {body}", count.replace(count.get() + 1)) });
    for case in &CASES {
        let tracks = by_hand(&client, case).await?;
        let check = |text: &str| match text.matches("\"milliseconds\":").count() == tracks {
            true => Ok(()),
            false => Err(format!("expected {tracks} tracks in {text}").into()),
        };
        let ours = async || -> Result {
            let call = ToolCall::new("db__graphql_execute", fresh(case.ours));
            check(&Output::from(tools.call(call).await?).to_text())
        };
        let (mut near, mut ahead) = (Comparison::default(), Comparison::default());
        near.measure(EFFORT, &ours, async || by_hand(&client, case).await.map(drop)).await?;
        near.report(&format!("{}, by hand", case.label), BY_HAND);
        let theirs = async || -> Result { check(&peer.ask(fresh(case.postgraphile)).await?) };
        // Node compiles what it runs often.
        Comparison::default().measure(EFFORT, &theirs, async || Ok(())).await?;
        ahead.measure(EFFORT, &ours, &theirs).await?;
        ahead.report(&format!("{}, PostGraphile", case.label), POSTGRAPHILE);
    }
    Ok(())
}

async fn connect(url: &str) -> Result<Client> {
    let (client, connection) = tokio_postgres::connect(url, NoTls).await?;
    tokio::spawn(connection);
    Ok(client)
}

/// The number of tracks. It opens no transaction and builds no JSON.
async fn by_hand(client: &Client, case: &Case) -> Result<usize> {
    let (first, rest) = case.levels.split_first().ok_or("a case has no SQL")?;
    let mut rows = client.query_typed(first, &[(&case.key, Type::INT4)]).await?;
    for level in rest {
        let keys: Vec<i32> = rows.iter().map(|row| row.try_get(0)).collect::<Result<_, _>>()?;
        rows = client.query_typed(level, &[(&keys, Type::INT4_ARRAY)]).await?;
    }
    Ok(rows.len())
}

struct PostGraphile {
    http: reqwest::Client,
    url: String,
    _process: Child,
}

impl PostGraphile {
    async fn start(modules: &Path, database: &str) -> Result<Self> {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peers/postgraphile_server.cjs");
        let mut node = Command::new(env::var("BENCH_NODE")?);
        node.arg(script).arg(modules).arg(database);
        node.env("NODE_ENV", "production").env("GRAPHILE_ENV", "production");
        let mut process = node.stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
        let mut lines = BufReader::new(process.stdout.as_mut().ok_or("no output")?).lines();
        let port: u16 = lines.next_line().await?.ok_or("PostGraphile has exited")?.parse()?;
        let http = reqwest::Client::builder().no_proxy().build()?;
        Ok(Self { http, url: format!("http://127.0.0.1:{port}/graphql"), _process: process })
    }

    async fn ask(&self, request: Value) -> Result<String> {
        let post = self.http.post(&self.url).header("content-type", "application/json");
        Ok(post.body(request.to_string()).send().await?.text().await?)
    }
}

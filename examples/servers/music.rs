//! A small SQLite database, with the playlists of two users.

use std::path::{Path, PathBuf};

const TABLES: &str = "
    CREATE TABLE playlist (id INTEGER PRIMARY KEY, owner TEXT NOT NULL, name TEXT NOT NULL, share_code TEXT);
    CREATE TABLE track (id INTEGER PRIMARY KEY, playlist_id INTEGER REFERENCES playlist, title TEXT NOT NULL);
    INSERT INTO playlist VALUES (1, 'ada', 'Looms', 'k3x9'), (2, 'bob', 'Guilty pleasures', 'p7q2');
    INSERT INTO track VALUES (1, 1, 'Punched Cards'), (2, 1, 'Warp and Weft'), (3, 2, 'Polka All Night');";

/// Makes it in `folder`, and gives its file.
pub(crate) fn create(folder: &Path) -> rusqlite::Result<PathBuf> {
    let file = folder.join("music.db");
    rusqlite::Connection::open(&file)?.execute_batch(TABLES)?;
    Ok(file)
}

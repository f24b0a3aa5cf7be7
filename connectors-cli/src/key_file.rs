//! The sealing keys of a SQLite store, in a file beside it.

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use connectors::store::{Key, Keyring, Keys};
use connectors::{Error, ErrorKind, Result};
use tempfile::NamedTempFile;

use crate::terminal;

/// It is read at every use, so that a running `serve` follows a rotation.
#[derive(Clone)]
pub(crate) struct KeyFile(PathBuf);

/// A new key that is current, while the file still holds all the old ones.
pub(crate) struct Rotation<'a> {
    file: &'a KeyFile,
    kept: String,
    _lock: File,
}

impl KeyFile {
    pub(crate) fn beside(store: &Path) -> Self {
        Self(store.with_added_extension("key"))
    }

    pub(crate) fn exists(&self) -> bool {
        self.0.exists()
    }

    /// Of several runs that do this at once, one makes the key and all use it.
    pub(crate) fn create(&self) -> Result<()> {
        let key = Key::generate()?.to_secret();
        match self.write(key.expose(), |draft, path| draft.persist_noclobber(path)) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(self.failure(error)),
            _ => Ok(()),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        #[cfg(unix)]
        if self.0.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o007 != 0)
        {
            terminal::note(format_args!("warning: {self} is open to all users; `chmod 600` it"));
        }
        self.keys().map(drop)
    }

    pub(crate) fn rotate(&self) -> Result<Rotation<'_>> {
        let lock = File::create(self.0.with_added_extension("lock"));
        let lock = lock.map_err(|error| self.failure(error))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => self.failure("another rotation is running"),
            TryLockError::Error(error) => self.failure(error),
        })?;
        let (new, old) = (Key::generate()?.to_secret(), self.text()?);
        let kept = format!("{},{}", new.expose(), self.current()?.to_secret().expose());
        self.replace(&format!("{},{}", new.expose(), old.trim()))?;
        Ok(Rotation { file: self, kept, _lock: lock })
    }

    fn text(&self) -> Result<String> {
        fs::read_to_string(&self.0).map_err(|error| self.failure(error))
    }

    fn keys(&self) -> Result<Keys> {
        self.text()?.parse().map_err(|error| self.failure(error))
    }

    fn replace(&self, text: &str) -> Result<()> {
        self.write(text, |draft, path| draft.persist(path)).map_err(|error| self.failure(error))
    }

    /// The file appears whole, for this user alone, and is on disk before anything is sealed with it.
    fn write(
        &self,
        text: &str,
        persist: fn(NamedTempFile, &Path) -> Result<File, tempfile::PersistError>,
    ) -> io::Result<()> {
        let path = std::path::absolute(&self.0)?;
        let folder = path.parent().unwrap_or(&path);
        let mut draft = NamedTempFile::new_in(folder)?;
        writeln!(draft, "{text}")?;
        draft.as_file().sync_all()?;
        persist(draft, &path)?;
        #[cfg(unix)]
        File::open(folder)?.sync_all()?;
        Ok(())
    }

    fn failure(&self, cause: impl fmt::Display) -> Error {
        Error::new(ErrorKind::Store, format!("{self}: {cause}"))
    }
}

impl Rotation<'_> {
    /// Drops the old keys but the last, with which another process may have been sealing just now.
    pub(crate) fn finish(self) -> Result<()> {
        self.file.replace(&self.kept)
    }
}

impl Keyring for KeyFile {
    fn current(&self) -> Result<Key> {
        self.keys()?.current()
    }

    fn find(&self, id: &str) -> Result<Option<Key>> {
        self.keys()?.find(id)
    }
}

impl fmt::Display for KeyFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the key file {}", self.0.display())
    }
}

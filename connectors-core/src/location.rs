//! For a kind whose settings name a document by its URL or its file.

use std::fs::File;
use std::io::{self, Read as _};
use std::path::Path;

use serde_json::Value;
use url::Url;

use crate::Inspection;
use crate::auth::Secret;

/// A shorter query, such as `format=json`, is no signature, and scrubbing it would damage results.
const SHORTEST_SIGNATURE: usize = 16;

/// Whether `location` is a URL and not a path.
pub fn is_url(location: &str) -> bool {
    // A Windows path parses as a URL too, with its drive as the scheme.
    location.contains("://")
}

/// If this setting is a relative path, makes it one within `folder`.
pub fn rebase(settings: &mut Value, setting: &str, folder: &Path) {
    if let Some(Value::String(location)) = settings.get_mut(setting)
        && !is_url(location)
    {
        *location = folder.join(&*location).to_string_lossy().into_owned();
    }
}

/// The bytes of a file, unless it has more than `most`.
pub fn read_file(path: &Path, most: usize) -> io::Result<Option<Vec<u8>>> {
    let (file, cap) = (File::open(path)?, (most as u64).saturating_add(1));
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(cap) as usize);
    file.take(cap).read_to_end(&mut bytes)?;
    Ok(Some(bytes).filter(|bytes| bytes.len() <= most))
}

impl Inspection {
    /// Adds the URL at this JSON pointer of the settings. Its query is a secret, since a signed
    /// link is a credential.
    pub fn add_link(&mut self, pointer: &str, url: &Url) {
        self.urls.push(url.clone());
        if let Some(query) = url.query() {
            self.secret_fields.push(pointer.to_owned());
            self.credentials
                .extend((query.len() >= SHORTEST_SIGNATURE).then(|| Secret::from(query)));
        }
    }
}

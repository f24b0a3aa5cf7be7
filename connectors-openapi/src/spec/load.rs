//! Reading a spec, and the files that it may refer to.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use connectors_core::location::read_file;
use connectors_core::net::Response;
use connectors_core::{Context, Error, ErrorKind, Limits, Result, blocking};
use url::Url;

use super::document::Document;
use super::files::Files;
use super::{Spec, unusable};

const MAX_FILES: usize = 4096;

/// Where a spec is.
pub(crate) enum Location {
    Url(Url),
    File(PathBuf),
    Text(Bytes),
}

/// Where its references may lead.
enum Reach {
    Nowhere,
    Folder(PathBuf),
    Origin { as_account: bool },
}

impl Spec {
    pub(crate) async fn load(cx: &Context, location: &Location) -> Result<Self> {
        let max_bytes = cx.limits().max_source_bytes;
        let (main, reach) = match location {
            Location::Text(text) => {
                let text = text.clone();
                (blocking(move || of_text(&text, max_bytes)).await?, Reach::Nowhere)
            }
            Location::File(path) => {
                let path = path.clone();
                blocking(move || open(&path, max_bytes)).await?
            }
            Location::Url(url) => download(cx, url).await?,
        };
        let mut files = gather(cx, main, &reach).await?;
        blocking(move || {
            let snapshot = matches!(reach, Reach::Origin { .. }).then(|| files.pack());
            Self::new(files, snapshot.unwrap_or_default())
        })
        .await
    }
}

pub(super) fn of_text(text: &Bytes, max_bytes: usize) -> Result<Document> {
    if text.len() > max_bytes {
        return Err(too_large(max_bytes));
    }
    let url = Url::parse("text:/spec").map_err(|cause| Error::config(cause.to_string()))?;
    main_document(url, text, max_bytes)
}

fn main_document(url: Url, bytes: &Bytes, max_bytes: usize) -> Result<Document> {
    let document = Document::parse(url, bytes, max_bytes).map_err(unusable)?;
    super::Version::of(document.root()).map(|_| document)
}

fn open(path: &Path, max_bytes: usize) -> Result<(Document, Reach)> {
    let failed = |cause| Error::config(format!("{} cannot be read: {cause}", path.display()));
    let real = path.canonicalize().map_err(failed)?;
    let bytes = read(&real, max_bytes).map_err(failed)?.ok_or_else(|| too_large(max_bytes))?;
    let url =
        Url::from_file_path(&real).map_err(|()| failed(io::ErrorKind::InvalidInput.into()))?;
    let folder = real.parent().unwrap_or(&real).to_owned();
    Ok((main_document(url, &bytes, max_bytes)?, Reach::Folder(folder)))
}

fn read(path: &Path, max_bytes: usize) -> io::Result<Option<Bytes>> {
    // Opening a pipe would wait for ever.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    Ok(read_file(path, max_bytes)?.map(Bytes::from))
}

/// The credential is offered only to a server that does not give the spec without it.
async fn download(cx: &Context, url: &Url) -> Result<(Document, Reach)> {
    let max_bytes = cx.limits().max_source_bytes;
    let document = async |response: Response| {
        let mut url = response.url().clone();
        // The query may be a signature, and this URL is saved.
        url.set_query(None);
        url.set_fragment(None);
        let bytes = body(response).await?;
        blocking(move || main_document(url, &bytes, max_bytes)).await
    };
    let public = cx.http().download(url).await?;
    // Some servers hide it behind a 404, or send strangers to a sign-in page.
    let may_be_private = matches!(public.status().as_u16(), 401 | 403 | 404) || public.url() != url;
    let (main, as_account) = match document(public).await {
        Err(first) if may_be_private => match cx.http().send(get(url)?).await {
            Err(error) if error.kind() == ErrorKind::Blocked => return Err(first),
            response => (document(response?).await?, true),
        },
        main => (main?, false),
    };
    Ok((main, Reach::Origin { as_account }))
}

fn get(url: &Url) -> Result<http::Request<Bytes>> {
    let request = http::Request::get(url.as_str()).body(Bytes::new());
    request.map_err(|cause| Error::caused_by(ErrorKind::Config, "its URL is invalid", &cause))
}

async fn body(response: Response) -> Result<Bytes> {
    match response.status().is_success() {
        true => response.source_bytes().await,
        false => Err(response.into_error().await),
    }
}

/// Reads what `main` refers to, and what that refers to. A file that is refused or broken is noted.
async fn gather(cx: &Context, main: Document, reach: &Reach) -> Result<Files> {
    let max_bytes = cx.limits().max_source_bytes;
    let (mut wanted, mut total) = (links(&main), main.json.len());
    let mut files = Files::new(main);
    while let Some(url) = wanted.pop_first() {
        if url == files.main.url || files.others.contains_key(&url) {
            continue;
        }
        if files.others.len() == MAX_FILES {
            let message = format!("the spec refers to more than {MAX_FILES} files");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        let bytes = match reach.fetch(cx, &files.main.url, &url).await {
            // Accepting the spec without it would keep a passing fault for good.
            Err(error)
                if matches!(error.kind(), ErrorKind::Unavailable | ErrorKind::RateLimited) =>
            {
                return Err(files.not_read(&url, error));
            }
            Err(error) if error.kind() == ErrorKind::LimitExceeded => return Err(error),
            bytes => bytes,
        };
        let (own, length) = (url.clone(), bytes.as_ref().map_or(0, Bytes::len));
        let document = blocking(move || Document::parse(own, &bytes?, max_bytes)).await;
        total += document.as_ref().map_or(length, |it| it.json.len().max(length));
        if total > max_bytes {
            return Err(too_large(max_bytes));
        }
        wanted.extend(document.iter().flat_map(links));
        let document = document.map_err(|error| files.not_read(&url, error));
        files.others.insert(url, document);
    }
    Ok(files)
}

fn links(document: &Document) -> BTreeSet<Url> {
    let file = |reference: String| document.url.join(reference.split('#').next()?).ok();
    document.outside_references().filter_map(file).collect()
}

impl Reach {
    async fn fetch(&self, cx: &Context, main: &Url, url: &Url) -> Result<Bytes> {
        let refused = |rule: &str| Error::new(ErrorKind::Blocked, rule);
        match self {
            Self::Nowhere => Err(refused("a spec given as text may refer only to itself")),
            Self::Origin { .. } if url.origin() != main.origin() => {
                Err(refused("a downloaded spec may refer only to its own origin"))
            }
            // Not `download`, which would follow a redirect out of the origin.
            Self::Origin { as_account: false } => body(cx.http().exchange(get(url)?).await?).await,
            Self::Origin { as_account: true } => body(cx.http().send(get(url)?).await?).await,
            Self::Folder(folder) => {
                let outside = refused("a spec may refer only to files under its own folder");
                // Judged as written, so that nothing outside is touched, and again past any symlink.
                let is_inside =
                    main.join(".").is_ok_and(|it| url.as_str().starts_with(it.as_str()));
                let path = url.to_file_path().ok().filter(|_| is_inside);
                let (path, folder) = (path.ok_or_else(|| outside.clone())?, folder.clone());
                let max_bytes = cx.limits().max_source_bytes;
                blocking(move || {
                    let failed = |cause: io::Error| Error::config(cause.to_string());
                    match path.canonicalize().map_err(failed)? {
                        real if real.starts_with(folder) => read(&real, max_bytes)
                            .map_err(failed)?
                            .ok_or_else(|| too_large(max_bytes)),
                        _ => Err(outside),
                    }
                })
                .await
            }
        }
    }
}

fn too_large(max_bytes: usize) -> Error {
    Limits::exceeded("the spec", "max_source_bytes", max_bytes)
}

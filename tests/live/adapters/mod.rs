//! Each adapter's document, compared with its vendor's own package. No vendor is contacted.

mod google;
mod mime;
mod outlook;
mod sdks;
mod spec;

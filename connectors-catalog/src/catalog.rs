//! The entries that a host offers, and the kinds that run them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use connectors_core::search::Index;
use connectors_core::{ConnectorFactory, Error, Result, nearest};
use connectors_openapi::OpenApi;

use crate::{Entry, Form, Preset, built_in};

/// The presets that a host offers. The default has the built-in ones. Cheap to clone.
///
/// It is also the factory of the kind `preset`. A hub uses the first factory of a kind, so register
/// a catalog of your own before the others.
#[derive(Clone, Default)]
pub struct Catalog(Option<Arc<Contents>>);

pub(crate) struct Contents {
    entries: BTreeMap<String, Arc<Entry>>,
    kinds: Vec<Arc<dyn ConnectorFactory>>,
    /// The entries whose kind is there, by slug.
    pub(crate) listed: Vec<Arc<Entry>>,
    /// Over `listed`.
    pub(crate) index: OnceLock<Index>,
}

impl Contents {
    /// Of two entries with one slug, or two factories of one kind, the later counts.
    pub(crate) fn new(
        entries: impl IntoIterator<Item = Arc<Entry>>,
        kinds: Vec<Arc<dyn ConnectorFactory>>,
    ) -> Self {
        let mut by_slug = BTreeMap::new();
        by_slug.extend(entries.into_iter().map(|entry| (entry.slug.clone(), entry)));
        let can_run = |entry: &&Arc<Entry>| kinds.iter().any(|it| it.kind() == entry.kind());
        let listed = by_slug.values().filter(can_run).cloned().collect();
        Self { entries: by_slug, kinds, listed, index: OnceLock::new() }
    }
}

impl Catalog {
    /// Adds the entries in `text`, a YAML or JSON map by slug. One with a slug that is taken replaces the other.
    ///
    /// They are believed as the operator's own, so never add what a tenant wrote.
    ///
    /// ```
    /// let catalog = connectors_catalog::Catalog::default().with_presets(
    ///     "
    ///     wiki:
    ///       name: Team wiki
    ///       description: The pages of one team.
    ///       category: documents
    ///       source: { mcp: { url: 'https://{team}.wiki.example.com/mcp' } }
    ///       params: { team: { type: subdomain, required: true, description: Your team. } }
    ///       auth: { key: { place: { header: X-Wiki-Key } } }
    ///     ",
    /// )?;
    /// let wiki = catalog.preset("wiki").param("team", "sales");
    /// # Ok::<(), connectors_core::Error>(())
    /// ```
    pub fn with_presets(self, text: &str) -> Result<Self> {
        Ok(self.extended(Entry::parse_all(text)?, None))
    }

    /// Adds an adapter: one entry of kind `openapi`, its document, and what puts its hooks on it.
    pub fn with_adapter(
        self,
        preset: &str,
        document: &str,
        hooks: impl FnOnce(OpenApi) -> OpenApi,
    ) -> Result<Self> {
        let entry = Entry::parse_adapter(preset, document, hooks(OpenApi::default()))?;
        entry.operations()?;
        Ok(self.extended(vec![entry], None))
    }

    /// Lets entries name this kind. Until then, those that do are not listed.
    #[must_use]
    pub fn with_kind(self, factory: impl ConnectorFactory) -> Self {
        self.extended(Vec::new(), Some(Arc::new(factory)))
    }

    /// Keeps only these entries. A connection to any other is then refused.
    #[must_use]
    pub fn retain(self, mut keep: impl FnMut(&Entry) -> bool) -> Self {
        let Contents { entries, kinds, .. } = self.contents();
        let kept = entries.values().filter(|entry| keep(entry)).cloned();
        Self(Some(Arc::new(Contents::new(kept, kinds.clone()))))
    }

    /// The settings of a connection to this catalog's entry `slug`.
    pub fn preset(&self, slug: impl Into<String>) -> Preset {
        Preset { name: slug.into(), params: BTreeMap::new(), catalog: self.clone() }
    }

    /// Every entry that can be connected, by slug.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.contents().listed.iter().map(|entry| &**entry)
    }

    /// The entry with this slug. The error names the nearest.
    pub fn get(&self, slug: &str) -> Result<&Entry> {
        self.runnable(slug).map(|(entry, _)| entry)
    }

    /// The adapter to use in place of a managed entry, since it keeps the sign-in with the host.
    pub fn recommended_over(&self, entry: &Entry) -> Option<&Entry> {
        let service = entry.service.as_ref().filter(|_| entry.form() == Form::Managed)?;
        self.entries().find(|it| it.form() == Form::Adapter && it.service.as_ref() == Some(service))
    }

    pub(crate) fn runnable(&self, slug: &str) -> Result<(&Entry, &Arc<dyn ConnectorFactory>)> {
        let Contents { entries, kinds, .. } = self.contents();
        let entry = entries.get(slug).ok_or_else(|| {
            let hint = nearest::hint(slug, self.entries().map(|entry| entry.slug.as_str()));
            Error::config(format!("name: there is no preset `{}`{hint}", nearest::short(slug)))
        })?;
        let kind = entry.kind();
        let factory = kinds.iter().rfind(|it| it.kind() == kind).ok_or_else(|| {
            Error::config(format!(
                "name: `{slug}` needs the kind `{kind}`, which this catalog was not given"
            ))
        })?;
        Ok((entry, factory))
    }

    pub(crate) fn contents(&self) -> &Contents {
        self.0.as_deref().unwrap_or_else(|| &built_in::CONTENTS)
    }

    fn extended(&self, more: Vec<Entry>, kind: Option<Arc<dyn ConnectorFactory>>) -> Self {
        let Contents { entries, kinds, .. } = self.contents();
        let entries = entries.values().cloned().chain(more.into_iter().map(Arc::new));
        Self(Some(Arc::new(Contents::new(entries, kinds.iter().cloned().chain(kind).collect()))))
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Catalog").finish_non_exhaustive()
    }
}

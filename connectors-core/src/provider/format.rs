//! Which provider's API to write for, and how.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, nearest};

/// A model provider's API.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Provider {
    /// OpenAI's Chat Completions, and the many APIs that are compatible with it.
    #[serde(rename = "openai-chat")]
    OpenAiChat,
    /// OpenAI's Responses.
    #[serde(rename = "openai-responses")]
    OpenAiResponses,
    /// Anthropic's Messages.
    Anthropic,
    /// Gemini's `generateContent`.
    Gemini,
    /// Amazon Bedrock's Converse.
    Bedrock,
}

impl Provider {
    /// Every provider.
    pub const ALL: &[Self] =
        &[Self::OpenAiChat, Self::OpenAiResponses, Self::Anthropic, Self::Gemini, Self::Bedrock];

    /// Its name in config and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenAiChat => "openai-chat",
            Self::OpenAiResponses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Bedrock => "bedrock",
        }
    }

    /// See [`Format::strict`].
    pub fn strict(self) -> Format {
        Format::from(self).strict()
    }

    /// See [`Format::deferred`].
    pub fn deferred(self) -> Format {
        Format::from(self).deferred()
    }

    /// See [`Format::without_images`].
    pub fn without_images(self) -> Format {
        Format::from(self).without_images()
    }

    pub(super) fn is_openai(self) -> bool {
        matches!(self, Self::OpenAiChat | Self::OpenAiResponses)
    }

    /// The most tools that one request may list, where a limit is known.
    pub(crate) fn max_tools(self) -> usize {
        match self {
            Self::OpenAiChat => 128,
            Self::Gemini => 512,
            Self::Anthropic => 10_000,
            Self::OpenAiResponses | Self::Bedrock => usize::MAX,
        }
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Provider {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|provider| provider.name() == name).ok_or_else(|| {
            let names = Vec::from_iter(Self::ALL.iter().map(|it| it.name())).join(", ");
            Error::config(format!("there is no provider `{}`; use {names}", nearest::short(name)))
        })
    }
}

/// A [`Provider`] with options.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[must_use]
pub struct Format {
    pub(crate) provider: Provider,
    pub(super) strict: bool,
    pub(crate) deferred: bool,
    pub(super) images: bool,
}

impl From<Provider> for Format {
    fn from(provider: Provider) -> Self {
        Self { provider, strict: false, deferred: false, images: provider != Provider::OpenAiChat }
    }
}

impl Format {
    /// Has the provider hold the model to each schema. Gemini has no such flag.
    ///
    /// A tool that strict mode cannot express is offered without it, and shows in
    /// [`Definitions::not_strict`](crate::Definitions::not_strict).
    pub fn strict(self) -> Self {
        Self { strict: self.provider != Provider::Gemini, ..self }
    }

    /// Leaves finding tools to the provider's own search, which Anthropic and OpenAI Responses have.
    /// For the others it changes nothing.
    pub fn deferred(self) -> Self {
        let deferred = matches!(self.provider, Provider::Anthropic | Provider::OpenAiResponses);
        Self { deferred, ..self }
    }

    /// Puts a line of text in place of each image in a result, for a model that takes none there.
    pub fn without_images(self) -> Self {
        Self { images: false, ..self }
    }
}

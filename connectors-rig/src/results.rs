//! Whatever came of a call, in rig's types.

use connectors_core::{Content, Definitions, Error, ErrorKind, Outcome, Output, Result};
use rig_core::message::{ImageMediaType, MimeType as _, ToolResultContent};
use rig_core::tool::{ToolErrorKind, ToolExecutionError, ToolOutput};

pub(crate) fn for_rig(
    definitions: &Definitions,
    result: Result<Outcome>,
) -> Result<ToolOutput, ToolExecutionError> {
    let failure = failure(&result);
    let content = definitions.content(&Output::from(result));
    let output = ToolOutput::content(content.into_iter().filter_map(block).collect())?;
    match failure {
        Some(failure) => Err(failure.with_model_output(output)),
        None => Ok(output),
    }
}

fn block(content: Content) -> Option<ToolResultContent> {
    match content {
        Content::Text { text, .. } => Some(ToolResultContent::text(text)),
        Content::Image { data, mime_type, .. } => {
            let media_type = ImageMediaType::from_mime_type(&mime_type);
            Some(ToolResultContent::image_base64(data, media_type, None))
        }
        // `Definitions::content` has turned all else into text.
        _ => None,
    }
}

/// What rig's hooks and telemetry see. The model reads the output instead.
fn failure(result: &Result<Outcome>) -> Option<ToolExecutionError> {
    match result {
        Ok(Outcome::Done(output)) => {
            output.is_error.then(|| ToolExecutionError::provider("the tool reported a failure"))
        }
        Ok(_) => {
            Some(ToolExecutionError::other("the call waits for a person").with_code("waiting"))
        }
        Err(error) => Some(classified(error).with_source(error.clone())),
    }
}

fn classified(error: &Error) -> ToolExecutionError {
    let kind = match error.kind() {
        ErrorKind::Denied | ErrorKind::Blocked => {
            return ToolExecutionError::refused(error.to_string());
        }
        ErrorKind::InvalidArguments => ToolErrorKind::InvalidArgs,
        ErrorKind::UnknownTool | ErrorKind::NotFound => ToolErrorKind::NotFound,
        ErrorKind::Unauthorized | ErrorKind::SignInRequired => ToolErrorKind::PermissionDenied,
        ErrorKind::RateLimited => ToolErrorKind::RateLimited,
        ErrorKind::Timeout => ToolErrorKind::Timeout,
        ErrorKind::Unavailable => ToolErrorKind::Network,
        ErrorKind::Upstream => ToolErrorKind::Provider,
        // Rig does not call these retryable, which matters for a write whose outcome is unknown.
        _ => ToolErrorKind::Other,
    };
    ToolExecutionError::new(kind, error.to_string())
}

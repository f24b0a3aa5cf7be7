google-docs-api:
  name: Google Docs API
  description: Read, write and edit documents in Google Docs.
  category: documents
  capabilities: [documents, text, formatting]
  service: google-docs
  docs_url: https://developers.google.com/workspace/docs/api/reference/rest
  setup: >-
    Enable the Google Docs API in a Google Cloud project, and create an OAuth client there.
    To find, share or delete a document, add `google-drive-api`.
  source: { openapi: { base_url: "https://docs.googleapis.com/v1" } }
  auth: { provider: google, needs_client: true }

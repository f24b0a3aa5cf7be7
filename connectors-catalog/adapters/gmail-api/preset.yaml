gmail-api:
  name: Gmail API
  description: Search, read, draft, send and label mail in Gmail.
  category: email
  capabilities: [search, read, drafts, send, labels]
  service: gmail
  docs_url: https://developers.google.com/workspace/gmail/api/reference/rest
  setup: >-
    Enable the Gmail API in a Google Cloud project, and create an OAuth client there.
    Mail is written as plain text, without attachments.
  source: { openapi: { base_url: "https://gmail.googleapis.com/gmail/v1" } }
  auth: { provider: google, needs_client: true }

google-drive-api:
  name: Google Drive API
  description: Find, read, write, move and share files in Google Drive.
  category: files
  capabilities: [search, files, folders, sharing]
  service: google-drive
  docs_url: https://developers.google.com/workspace/drive/api/reference/rest/v3
  setup: >-
    Enable the Google Drive API in a Google Cloud project, and create an OAuth client there.
    No tool deletes a file for good.
  source: { openapi: { base_url: "https://www.googleapis.com" } }
  auth: { provider: google, needs_client: true }

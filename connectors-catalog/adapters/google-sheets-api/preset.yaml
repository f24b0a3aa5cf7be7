google-sheets-api:
  name: Google Sheets API
  description: Read and write cells in Google Sheets.
  category: documents
  capabilities: [spreadsheets, sheets, cells]
  service: google-sheets
  docs_url: https://developers.google.com/workspace/sheets/api/reference/rest
  setup: >-
    Enable the Google Sheets API in a Google Cloud project, and create an OAuth client there.
    To find, share or delete a spreadsheet, add `google-drive-api`.
  source: { openapi: { base_url: "https://sheets.googleapis.com/v4" } }
  auth: { provider: google, needs_client: true }

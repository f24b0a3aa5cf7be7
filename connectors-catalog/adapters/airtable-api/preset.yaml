airtable-api:
  name: Airtable API
  description: Finds and changes records in Airtable bases, with their tables and comments.
  category: databases
  capabilities: [bases, tables, records, comments]
  service: airtable
  docs_url: https://airtable.com/developers/web/api/introduction
  setup: Give the token, or the OAuth integration, the scopes of the tools and access to the bases that it may use.
  source: { openapi: { base_url: "https://api.airtable.com/v0" } }
  auth:
    provider: airtable
    needs_client: true
    key: { hint: "A personal access token, which starts with `pat`." }

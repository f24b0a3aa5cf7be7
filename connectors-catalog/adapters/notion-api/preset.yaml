notion-api:
  name: Notion API
  description: Finds, reads and edits Notion pages as Markdown, with database rows and comments.
  category: documents
  capabilities: [search, pages, databases, comments]
  service: notion
  docs_url: https://developers.notion.com/reference/intro
  setup: >-
    Create an integration in Notion, and share with it the pages that it may use. Notion has no scopes:
    the integration's capabilities decide whether it may read, write, comment and see users.
  source:
    # Pages as Markdown need this version.
    openapi: { base_url: "https://api.notion.com/v1", headers: { Notion-Version: "2026-03-11" } }
  auth:
    provider: notion
    needs_client: true
    key: { hint: "An internal integration's secret, which starts with `ntn_`." }

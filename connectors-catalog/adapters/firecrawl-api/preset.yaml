firecrawl-api:
  name: Firecrawl API
  description: Searches the web, and reads pages and whole sites as Markdown or data.
  category: web scraping
  capabilities: [scraping, crawling, web search]
  service: firecrawl
  docs_url: https://docs.firecrawl.dev/api-reference/introduction
  setup: >-
    Searching, mapping and reading one page count as reads, though each uses credits. A job over many
    pages is a write.
  source: { openapi: { base_url: "https://api.firecrawl.dev/v2" } }
  auth: { key: { hint: It starts with `fc-`. } }

tavily-api:
  name: Tavily API
  description: Searches the web, reads pages and sites, and writes research reports with sources.
  category: web search
  capabilities: [web search, page contents, crawling, research]
  service: tavily
  docs_url: https://docs.tavily.com/documentation/api-reference/introduction
  setup: >-
    Searching, extracting and mapping count as reads, though each uses credits. A crawl and a research
    task are writes.
  source: { openapi: { base_url: "https://api.tavily.com" } }
  auth: { key: { hint: It starts with `tvly-`. } }

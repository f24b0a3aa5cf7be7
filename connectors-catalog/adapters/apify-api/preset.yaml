apify-api:
  name: Apify API
  description: Finds and runs Apify's hosted scrapers, and reads what they collected.
  category: web scraping
  capabilities: [actors, runs, datasets]
  service: apify
  docs_url: https://docs.apify.com/api/v2
  setup: A run is charged to the account. To cap each one, pin `maxTotalChargeUsd`, `maxItems` or `timeout`.
  source: { openapi: { base_url: "https://api.apify.com/v2" } }
  auth: { key: { hint: An API token from the Apify Console. } }

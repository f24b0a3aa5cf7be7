cloudflare-api:
  name: Cloudflare REST API
  description: Manages Cloudflare's DNS, cache, zone settings, KV and D1, and lists Workers, Pages and R2 buckets.
  category: cloud
  capabilities: [zones, DNS, cache, Workers, KV, D1, Pages, R2]
  service: cloudflare
  docs_url: https://developers.cloudflare.com/api/
  setup: Give the token only the permissions, accounts and zones that the agent needs.
  source: { openapi: { base_url: "https://api.cloudflare.com/client/v4" } }
  auth: { key: { hint: "An API token, not the Global API Key." } }

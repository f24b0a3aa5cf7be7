poyo-api:
  name: Poyo API
  description: Generates images and videos with the models that Poyo hosts.
  category: ai platforms
  capabilities: [images, videos]
  service: poyo
  docs_url: https://github.com/PoyoAPI/poyo-examples
  setup: >-
    Each generation is charged to the account. Poyo has no package to check this adapter against, so it
    rests on Poyo's public repositories.
  source: { openapi: { base_url: "https://api.poyo.ai" } }
  auth: { key: {} }

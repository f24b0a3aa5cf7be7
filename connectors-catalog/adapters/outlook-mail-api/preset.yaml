outlook-mail-api:
  name: Outlook Mail API
  description: Search, read, draft, send and file mail in Outlook.
  category: email
  capabilities: [search, read, drafts, send, folders]
  service: outlook-mail
  docs_url: https://learn.microsoft.com/en-us/graph/api/resources/mail-api-overview
  setup: >-
    Register an app in Microsoft Entra ID. For an app of a single tenant, set `authorization_url` and
    `token_url` to that tenant's. No tool sends a draft or a reply, since an approval could not show who gets it.
  source:
    openapi:
      base_url: https://graph.microsoft.com/v1.0
      headers: { Prefer: 'outlook.body-content-type="text"' }
  auth: { provider: microsoft, needs_client: true }

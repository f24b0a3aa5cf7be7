# HTTP APIs that a model calls through one `request` tool.

asana-rest:
  name: Asana REST API
  description: Asana's tasks and projects, through its HTTP API.
  category: projects
  capabilities: [tasks, projects, comments]
  service: asana
  docs_url: https://developers.asana.com/docs
  source:
    rest:
      base_url: https://app.asana.com/api/1.0
      capabilities:
        - GET /users/me gives the user and their workspaces
        - GET /projects?workspace=GID lists projects, and GET /tasks?project=GID their tasks
        - POST /tasks creates a task, and PUT /tasks/GID changes one. A body is wrapped in `data`
        - POST /tasks/GID/stories adds a comment
        - The query parameter opt_fields chooses the fields of a reply
  auth:
    provider: asana
    needs_client: true
    key: { hint: A personal access token. }

zendesk:
  name: Zendesk
  description: Support tickets and their users, through Zendesk's HTTP API.
  category: support
  capabilities: [tickets, users, search]
  docs_url: https://developer.zendesk.com/documentation/api-basics/authentication/oauth-migration/
  setup: Use OAuth. No new API token can be made, and all of them stop working on 2027-04-30.
  source:
    rest:
      base_url: "https://{subdomain}.zendesk.com/api/v2"
      capabilities:
        - GET /search?query=WORDS finds tickets, users and organizations
        - GET /tickets/ID reads a ticket, and GET /tickets/ID/comments its conversation
        - POST /tickets creates a ticket, and PUT /tickets/ID changes one. A body is wrapped in `ticket`
  params:
    subdomain: { type: subdomain, required: true, description: "For acme.zendesk.com, `acme`." }
  auth:
    oauth:
      authorization_url: "https://{subdomain}.zendesk.com/oauth/authorizations/new"
      token_url: "https://{subdomain}.zendesk.com/oauth/tokens"
      scopes: [read, write]
      quirks: { client_auth: body }
    needs_client: true
    key:
      place: { basic: { username_suffix: /token } }
      hint: The username is your email address, and the password is the API token.

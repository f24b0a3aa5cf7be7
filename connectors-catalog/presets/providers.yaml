# OAuth settings that several entries share, by `auth.provider`. The keys are those of `auth.oauth`.

airtable:
  authorization_url: https://airtable.com/oauth2/v1/authorize
  token_url: https://airtable.com/oauth2/v1/token
  quirks: { client_auth: basic }

asana:
  authorization_url: https://app.asana.com/-/oauth_authorize
  token_url: https://app.asana.com/-/oauth_token
  scopes: [default]

github:
  authorization_url: https://github.com/login/oauth/authorize
  token_url: https://github.com/login/oauth/access_token
  quirks: { client_auth: body }

google:
  # The token URL is on another host, so a host's client is matched by this name.
  issuer: https://accounts.google.com
  authorization_url: https://accounts.google.com/o/oauth2/v2/auth
  token_url: https://oauth2.googleapis.com/token
  authorization_params: { access_type: offline, prompt: consent, include_granted_scopes: "true" }
  quirks: { client_auth: body }

# Without URLs, so that the server's own metadata is read for its scopes.
google-mcp:
  authorization_params: { access_type: offline, prompt: consent }
  quirks: { client_auth: body }

microsoft:
  authorization_url: https://login.microsoftonline.com/common/oauth2/v2.0/authorize
  token_url: https://login.microsoftonline.com/common/oauth2/v2.0/token
  scopes: [offline_access]
  quirks: { client_auth: body, omit_resource: true }

notion:
  authorization_url: https://api.notion.com/v1/oauth/authorize
  token_url: https://api.notion.com/v1/oauth/token
  authorization_params: { owner: user }
  quirks: { client_auth: basic, json_body: true, pkce: "off" }

slack-mcp:
  authorization_url: https://slack.com/oauth/v2_user/authorize
  token_url: https://slack.com/api/oauth.v2.user.access
  quirks: { client_auth: body, scope_separator: "," }

# Entries for a source that the person names, so that one form serves for everything.

composio-mcp:
  name: Composio MCP URL
  description: An MCP URL that you made in your own Composio project.
  category: custom
  capabilities: [the toolkits that you chose in Composio]
  source: { mcp: { url: "{url}" } }
  params:
    url: { type: url, domain: composio.dev, required: true, description: The URL that Composio gave you. }
  auth:
    key: { place: { header: x-api-key }, hint: The project's API key. }

custom-command:
  name: Custom command
  description: Any MCP server that runs as a program on this machine.
  category: custom
  capabilities: [the server's own tools]
  source: { mcp: { command: "{command}", args: "{args}" } }
  params:
    command: { type: program, required: true, description: The program's name or path. }
    args: { type: text, list: true, description: Its arguments. }
  auth: { optional: true }

custom-mcp:
  name: Custom HTTP server
  description: Any MCP server at a URL.
  category: custom
  capabilities: [the server's own tools]
  source: { mcp: { url: "{url}" } }
  params:
    url: { type: url, required: true, description: The server's URL. }
  auth: { optional: true, oauth: {}, key: {} }

custom-rest:
  name: Custom REST API
  description: Any HTTP API under one base URL, with no spec.
  category: custom
  capabilities: [requests under the base URL]
  source: { rest: { base_url: "{base_url}" } }
  params:
    base_url: { type: url, required: true, description: The URL that every path is under. }
  auth: { optional: true, key: {} }

# MCP servers that run as child processes. Only the operator can use them. Every version is pinned.

filesystem:
  name: Filesystem
  description: Read, search and edit the files in chosen folders.
  category: files
  capabilities: [read files, write files, search folders]
  docs_url: https://github.com/modelcontextprotocol/servers/tree/main/src/filesystem
  setup: Needs Node.js.
  status: verified
  source:
    mcp:
      command: npx
      args: [-y, "@modelcontextprotocol/server-filesystem@2026.8.31", "{folders}"]
  params:
    folders: { type: path, list: true, required: true, description: The folders that it may use. }
  auth: { optional: true }

git:
  name: Git
  description: Inspect and commit to one local Git repository.
  category: developer tools
  capabilities: [status, diffs, log, commits, branches]
  docs_url: https://github.com/modelcontextprotocol/servers/tree/main/src/git
  setup: Needs git, uv and Python 3.10 or later.
  status: verified
  source:
    mcp:
      command: uvx
      args: [mcp-server-git==2026.10.19, --repository, "{repository}"]
  params:
    repository:
      type: path
      required: true
      description: The repository. A folder inside one opens all of it.
  auth: { optional: true }

github-local:
  name: GitHub (local server)
  description: GitHub's own MCP server, run in a container with your token.
  category: developer tools
  capabilities: [repositories, issues, pull requests]
  service: github
  docs_url: https://github.com/github/github-mcp-server
  setup: Needs Docker.
  source:
    mcp:
      command: docker
      args: [run, -i, --rm, -e, GITHUB_PERSONAL_ACCESS_TOKEN, -e, GITHUB_READ_ONLY,
             "ghcr.io/github/github-mcp-server:v1.4.0"]
      env: { GITHUB_READ_ONLY: "{read_only}" }
  params:
    read_only: { type: flag, "on": "1", description: Offer only the tools that read. }
  auth:
    key: { place: { env: GITHUB_PERSONAL_ACCESS_TOKEN }, hint: A personal access token. }

playwright:
  name: Playwright
  description: Drive a headless browser with a fresh profile.
  category: web scraping
  capabilities: [open pages, click and type, screenshots]
  docs_url: https://github.com/microsoft/playwright-mcp
  setup: >-
    Needs Node.js 20 or later, and a browser. The browser is outside the URL guard, and
    `browser_evaluate` and `browser_run_code_unsafe` run the model's code, so deny them unless you need them.
  source:
    mcp:
      command: npx
      args: [-y, "@playwright/mcp@0.0.88", --headless, --isolated]
  auth: { optional: true }

postgres-mcp:
  name: PostgreSQL (third-party server)
  description: Use the `database` kind first. This third-party server runs SQL that the model writes.
  category: databases
  capabilities: [schemas, read-only SQL]
  docs_url: https://pypi.org/project/postgres-mcp/
  setup: >-
    The `database` kind grants tables, columns and rows, and takes no SQL from the model. If you need
    this server, give it a role that can only read. Needs uv and Python 3.12 or later.
  source:
    mcp:
      command: uvx
      # It sets no upper bound on mcp, and fails to start with 2.x.
      args: [--with, "mcp<2", postgres-mcp==0.3.0, --access-mode=restricted]
  auth:
    key: { place: { env: DATABASE_URI }, hint: The database's connection URL. }

openapi: 3.1.0
info: { title: Cloudflare, version: "1" }

paths:
  /accounts:
    get:
      operationId: list_accounts
      summary: Lists the accounts that the token can use.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/page" }
        - { $ref: "#/components/parameters/per_page" }

  /zones:
    get:
      operationId: list_zones
      summary: Lists zones, which are domains, each with its account.
      x-risk: read
      parameters:
        - { name: name, in: query, description: Only this domain., schema: { type: string } }
        - { $ref: "#/components/parameters/page" }
        - { $ref: "#/components/parameters/per_page" }

  /zones/{zone_id}/settings/{setting_id}:
    get:
      operationId: get_zone_setting
      summary: Gets one setting of a zone.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/zone_id" }
        - { $ref: "#/components/parameters/setting_id" }
    patch:
      operationId: update_zone_setting
      summary: Changes one setting of a zone, for its live traffic.
      x-risk: write
      x-action-class: publish
      parameters:
        - { $ref: "#/components/parameters/zone_id" }
        - { $ref: "#/components/parameters/setting_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [value]
              properties:
                value:
                  type: [string, number, object]
                  description: In the form that `get_zone_setting` shows, such as "on".

  /zones/{zone_id}/dns_records:
    get:
      operationId: list_dns_records
      summary: Lists a zone's DNS records.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/zone_id" }
        - { name: name.exact, in: query, description: Only this whole name., schema: { type: string } }
        - name: search
          in: query
          description: Text in the name, content or comment.
          schema: { type: string }
        - { name: type, in: query, description: Such as A or MX., schema: { type: string } }
        - { $ref: "#/components/parameters/page" }
        - { $ref: "#/components/parameters/per_page" }
    post:
      operationId: create_dns_record
      summary: Publishes a DNS record.
      x-risk: write
      x-action-class: publish
      parameters:
        - { $ref: "#/components/parameters/zone_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/DnsRecord" }

  /zones/{zone_id}/dns_records/{record_id}:
    patch:
      operationId: update_dns_record
      summary: Overwrites fields of a live DNS record.
      description: Fields that are left out keep their values.
      x-risk: destructive
      x-action-class: publish
      parameters:
        - { $ref: "#/components/parameters/zone_id" }
        - { $ref: "#/components/parameters/record_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/DnsRecord" }
    delete:
      operationId: delete_dns_record
      summary: Deletes a DNS record.
      x-risk: destructive
      x-action-class: delete
      parameters:
        - { $ref: "#/components/parameters/zone_id" }
        - { $ref: "#/components/parameters/record_id" }

  /zones/{zone_id}/purge_cache:
    post:
      operationId: purge_cache
      summary: Drops some files from a zone's cache.
      description: Give one of the fields.
      x-risk: write
      parameters:
        - { $ref: "#/components/parameters/zone_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              minProperties: 1
              maxProperties: 1
              properties:
                files: { type: array, items: { type: string }, minItems: 1, description: Whole URLs. }
                prefixes:
                  type: array
                  items: { type: string }
                  minItems: 1
                  description: Such as www.example.com/images.
                tags: { type: array, items: { type: string }, minItems: 1, description: Cache tags. }

  /zones/{zone_id}/purge_cache#whole:
    post:
      operationId: purge_whole_cache
      summary: Empties a zone's cache, which sends all its traffic to the origin for a while.
      x-risk: destructive
      x-action-class: bulk
      parameters:
        - { $ref: "#/components/parameters/zone_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [purge_everything]
              properties:
                purge_everything: { type: boolean, const: true }

  /accounts/{account_id}/workers/scripts:
    get:
      operationId: list_workers
      summary: Lists an account's Workers.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/account_id" }

  /accounts/{account_id}/pages/projects:
    get:
      operationId: list_pages_projects
      summary: Lists an account's Pages projects.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/account_id" }
        - { $ref: "#/components/parameters/page" }

  /accounts/{account_id}/pages/projects/{project_name}/deployments:
    get:
      operationId: list_pages_deployments
      summary: Lists a Pages project's deployments, with their status.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/account_id" }
        - { $ref: "#/components/parameters/project_name" }
        - { name: env, in: query, schema: { type: string, enum: [production, preview] } }
        - { $ref: "#/components/parameters/page" }

  /accounts/{account_id}/r2/buckets:
    get:
      operationId: list_r2_buckets
      summary: Lists an account's R2 buckets.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/account_id" }
        - { name: name_contains, in: query, schema: { type: string } }
        - name: cursor
          in: query
          description: The `cursor` in the last reply's `result_info`.
          schema: { type: string }

  /accounts/{account_id}/storage/kv/namespaces:
    get:
      operationId: list_kv_namespaces
      summary: Lists an account's KV namespaces.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/account_id" }
        - { $ref: "#/components/parameters/page" }
        - { $ref: "#/components/parameters/per_page" }

  /accounts/{account_id}/storage/kv/namespaces/{namespace_id}/keys:
    get:
      operationId: list_kv_keys
      summary: Lists the keys of a KV namespace.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/account_id" }
        - { $ref: "#/components/parameters/namespace_id" }
        - { name: prefix, in: query, schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer, minimum: 10, maximum: 1000 } }
        - name: cursor
          in: query
          description: The `cursor` in the last reply's `result_info`.
          schema: { type: string }

  /accounts/{account_id}/storage/kv/namespaces/{namespace_id}/bulk/get:
    post:
      operationId: get_kv_values
      summary: Reads the text values of KV keys.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/account_id" }
        - { $ref: "#/components/parameters/namespace_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [keys]
              properties:
                keys: { type: array, items: { type: string }, minItems: 1, maxItems: 100 }

  /accounts/{account_id}/storage/kv/namespaces/{namespace_id}/bulk:
    put:
      operationId: put_kv_values
      summary: Writes KV keys, over any values that they have.
      description: The reply's `unsuccessful_keys` were not written.
      x-risk: destructive
      x-action-class: bulk
      parameters:
        - { $ref: "#/components/parameters/account_id" }
        - { $ref: "#/components/parameters/namespace_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: array
              items:
                type: object
                additionalProperties: false
                required: [key, value]
                properties:
                  key: { type: string }
                  value: { type: string }
                  expiration_ttl:
                    type: integer
                    minimum: 60
                    description: Seconds until it expires. Without this, it never does.
              minItems: 1
              maxItems: 10000

  /accounts/{account_id}/storage/kv/namespaces/{namespace_id}/bulk/delete:
    post:
      operationId: delete_kv_keys
      summary: Deletes KV keys.
      x-risk: destructive
      x-action-class: delete
      parameters:
        - { $ref: "#/components/parameters/account_id" }
        - { $ref: "#/components/parameters/namespace_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: array
              items: { type: string }
              minItems: 1
              maxItems: 10000
              description: The keys.

  /accounts/{account_id}/d1/database:
    get:
      operationId: list_d1_databases
      summary: Lists an account's D1 databases.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/account_id" }
        - { name: name, in: query, schema: { type: string } }
        - { $ref: "#/components/parameters/page" }

  /accounts/{account_id}/d1/database/{database_id}/query:
    post:
      operationId: run_d1_sql
      summary: Runs any SQL on a D1 database, which may change or drop data.
      description: The dialect is SQLite. `SELECT sql FROM sqlite_master` shows the tables.
      x-risk: destructive
      parameters:
        - { $ref: "#/components/parameters/account_id" }
        - { $ref: "#/components/parameters/database_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [sql]
              properties:
                sql: { type: string }
                params: { type: array, items: { type: string }, description: "A value for each `?`." }

components:
  parameters:
    account_id:
      name: account_id
      in: path
      required: true
      description: From `list_accounts`.
      schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" }
    zone_id:
      name: zone_id
      in: path
      required: true
      description: From `list_zones`. It is not the domain's name.
      schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" }
    setting_id:
      name: setting_id
      in: path
      required: true
      description: Such as ssl, always_use_https, min_tls_version, security_level or development_mode.
      schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" }
    record_id:
      name: record_id
      in: path
      required: true
      description: From `list_dns_records`.
      schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" }
    namespace_id:
      name: namespace_id
      in: path
      required: true
      description: From `list_kv_namespaces`.
      schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" }
    database_id:
      name: database_id
      in: path
      required: true
      description: The `uuid` from `list_d1_databases`.
      schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" }
    project_name:
      name: project_name
      in: path
      required: true
      schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" }
    page:
      name: page
      in: query
      description: From 1. The reply's `result_info` says how many there are.
      schema: { type: integer, minimum: 1 }
    per_page: { name: per_page, in: query, schema: { type: integer, minimum: 5, maximum: 50 } }
  schemas:
    DnsRecord:
      type: object
      additionalProperties: false
      required: [type, name, ttl]
      properties:
        type: { type: string, enum: [A, AAAA, CAA, CNAME, MX, NS, PTR, SRV, TXT] }
        name: { type: string, description: "The whole name, such as www.example.com." }
        ttl:
          type: integer
          minimum: 1
          maximum: 86400
          description: In seconds, from 60 to 86400, or 1 for automatic.
        content:
          type: string
          description: The address, target or text.
        data:
          type: object
          description: >-
            In place of `content`: {flags, tag, value} for CAA, and {priority, weight, port, target} for
            SRV.
        priority: { type: integer, minimum: 0, description: For MX. }
        proxied: { type: boolean, description: Sends its traffic through Cloudflare. }
        comment: { type: string }

# Bodies are closed, so that a tool cannot do the work of a riskier one on the same route.
openapi: 3.1.0
info: { title: Notion, version: "1" }

paths:
  /search:
    post:
      operationId: search
      summary: Finds pages and data sources by title.
      description: >-
        It does not search their text, and sees only what was shared with the integration. A data source
        is the table of a database.
      x-risk: read
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                query: { type: string, description: Leave it out to list everything. }
                filter:
                  type: object
                  additionalProperties: false
                  required: [property, value]
                  properties:
                    property: { type: string, enum: [object] }
                    value: { type: string, enum: [page, data_source] }
                sort:
                  type: object
                  additionalProperties: false
                  required: [timestamp, direction]
                  properties:
                    timestamp: { type: string, enum: [last_edited_time] }
                    direction: { type: string, enum: [ascending, descending] }
                start_cursor:
                  type: string
                  description: The last reply's `next_cursor`, while its `has_more` is true.
                page_size: { type: integer, minimum: 1, maximum: 100 }

  /pages:
    post:
      operationId: create_page
      summary: Creates a page, or a row of a database.
      description: For a row, `get_data_source` gives the names and types of the properties.
      x-risk: write
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [parent, properties]
              properties:
                parent: { $ref: "#/components/schemas/Parent" }
                properties:
                  $ref: "#/components/schemas/Values"
                markdown: { type: string, description: The page's content. }

  /pages/{page_id}:
    get:
      operationId: get_page
      summary: Gets a page's properties, parent and URL.
      description: For its content, use `read_page`.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/page_id" }
    patch:
      operationId: update_page
      summary: Sets a page's or a row's properties, or restores it from the trash.
      description: Properties that are left out keep their values.
      x-risk: write
      parameters:
        - { $ref: "#/components/parameters/page_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              minProperties: 1
              properties:
                properties:
                  $ref: "#/components/schemas/Values"
                in_trash: { type: boolean, const: false, description: Restores the page. }

  /pages/{page_id}#trash:
    patch:
      operationId: trash_page
      summary: Moves a page or a row to the trash.
      x-risk: destructive
      x-action-class: delete
      parameters:
        - { $ref: "#/components/parameters/page_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [in_trash]
              properties:
                in_trash: { type: boolean, const: true }

  /pages/{page_id}/move:
    post:
      operationId: move_page
      summary: Moves a page under another page, or into a database.
      x-risk: write
      parameters:
        - { $ref: "#/components/parameters/page_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [parent]
              properties:
                parent: { $ref: "#/components/schemas/Parent" }

  /pages/{page_id}/markdown:
    get:
      operationId: read_page
      summary: Reads a page's content as Markdown.
      description: If the reply is `truncated`, read each of its `unknown_block_ids` with this tool too.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/page_id" }
    patch:
      operationId: edit_page
      summary: Replaces passages of a page's content.
      x-risk: write
      parameters:
        - { $ref: "#/components/parameters/page_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [type, update_content]
              properties:
                type: { type: string, enum: [update_content] }
                update_content:
                  type: object
                  additionalProperties: false
                  required: [content_updates]
                  properties:
                    content_updates:
                      type: array
                      items:
                        type: object
                        additionalProperties: false
                        required: [old_str, new_str]
                        properties:
                          old_str:
                            type: string
                            description: The passage, exactly as `read_page` gave it.
                          new_str: { type: string, description: The Markdown to put in its place. }
                          replace_all_matches: { type: boolean }
                      minItems: 1
                      maxItems: 100

  /pages/{page_id}/markdown#overwrite:
    patch:
      operationId: overwrite_page
      summary: Replaces all of a page's content.
      description: "It does not delete child pages or databases: keep them in the new content."
      x-risk: destructive
      parameters:
        - { $ref: "#/components/parameters/page_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [type, replace_content]
              properties:
                type: { type: string, enum: [replace_content] }
                replace_content:
                  type: object
                  additionalProperties: false
                  required: [new_str]
                  properties:
                    new_str: { type: string, description: "The new content, as Markdown." }

  /blocks/{page_id}/children:
    patch:
      operationId: append_to_page
      summary: Adds blocks to the end of a page.
      x-risk: write
      parameters:
        - { $ref: "#/components/parameters/page_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [children]
              properties:
                children:
                  type: array
                  items: { type: object }
                  minItems: 1
                  maxItems: 100
                  description: >-
                    Blocks such as {"paragraph": {"rich_text": [{"text": {"content": "Hi"}}]}}. The same
                    form serves for `heading_2`, `bulleted_list_item`, `numbered_list_item`, `to_do` and
                    `quote`.

  /databases:
    post:
      operationId: create_database
      summary: Creates a database inside a page.
      x-risk: write
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [parent, title, initial_data_source]
              properties:
                parent:
                  type: object
                  additionalProperties: false
                  required: [type, page_id]
                  properties:
                    type: { type: string, enum: [page_id] }
                    page_id: { type: string }
                title:
                  type: array
                  items:
                    type: object
                    additionalProperties: false
                    required: [text]
                    properties:
                      text:
                        type: object
                        additionalProperties: false
                        required: [content]
                        properties:
                          content:
                            type: string
                initial_data_source:
                  type: object
                  additionalProperties: false
                  required: [properties]
                  properties:
                    properties:
                      type: object
                      description: >-
                        Columns by name, of which exactly one is the title. Example: {"Name": {"title":
                        {}}, "Due": {"date": {}}, "Size": {"select": {"options": [{"name": "Small"}]}}}

  /databases/{database_id}:
    get:
      operationId: get_database
      summary: Gets a database's title and the ids of its data sources.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/database_id" }

  /data_sources/{data_source_id}:
    get:
      operationId: get_data_source
      summary: Gets a data source's properties, with their types and options.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/data_source_id" }

  /data_sources/{data_source_id}/query:
    post:
      operationId: query_data_source
      summary: Lists the rows of a database, filtered and sorted.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/data_source_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                filter:
                  type: object
                  description: >-
                    A condition under the property's type, such as {"property": "Stage", "status":
                    {"equals": "Done"}}, or several as {"and": [..]} or {"or": [..]}. Text takes
                    `contains`, a date `before` and `after`, and a number `greater_than` and `less_than`.
                sorts:
                  type: array
                  items:
                    type: object
                    additionalProperties: false
                    required: [property, direction]
                    properties:
                      property: { type: string }
                      direction: { type: string, enum: [ascending, descending] }
                start_cursor:
                  type: string
                  description: The last reply's `next_cursor`, while its `has_more` is true.
                page_size: { type: integer, minimum: 1, maximum: 100 }

  /comments:
    get:
      operationId: list_comments
      summary: Lists a page's open comments.
      x-risk: read
      parameters:
        - name: block_id
          in: query
          required: true
          description: The page's id, or a block's.
          schema: { type: string }
        - { $ref: "#/components/parameters/start_cursor" }
        - { $ref: "#/components/parameters/page_size" }
    post:
      operationId: add_comment
      summary: Comments on a page, or replies in a discussion.
      description: Give either `parent` or `discussion_id`.
      x-risk: write
      x-action-class: send
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [markdown]
              minProperties: 2
              maxProperties: 2
              properties:
                markdown: { type: string }
                parent:
                  type: object
                  additionalProperties: false
                  required: [page_id]
                  properties:
                    page_id: { type: string }
                discussion_id: { type: string, description: From `list_comments`. }

  /users:
    get:
      operationId: list_users
      summary: Lists the workspace's people and bots.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/start_cursor" }
        - { $ref: "#/components/parameters/page_size" }

components:
  parameters:
    page_id:
      name: page_id
      in: path
      required: true
      description: A page's id. It is also the 32 characters that end the page's URL.
      schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" }
    database_id:
      name: database_id
      in: path
      required: true
      schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" }
    data_source_id:
      name: data_source_id
      in: path
      required: true
      description: From `search` or `get_database`. It is not the database's own id.
      schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" }
    start_cursor:
      name: start_cursor
      in: query
      description: The last reply's `next_cursor`, while its `has_more` is true.
      schema: { type: string }
    page_size: { name: page_size, in: query, schema: { type: integer, minimum: 1, maximum: 100 } }
  schemas:
    Values:
      type: object
      description: >-
        Values by property name, each under its type. Examples: {"Name": {"title": [{"text": {"content":
        "Plan"}}]}, "Notes": {"rich_text": [{"text": {"content": "Hi"}}]}, "Stage": {"status": {"name":
        "Done"}}, "Tags": {"multi_select": [{"name": "a"}]}, "Due": {"date": {"start": "2030-01-31"}},
        "Cost": {"number": 5}, "Owner": {"people": [{"id": "USER_ID"}]}}. A page outside a database has
        only the property `title`.
    Parent:
      type: object
      description: One of the two. A page in a data source is a row of that database.
      additionalProperties: false
      minProperties: 1
      maxProperties: 1
      properties:
        page_id: { type: string }
        data_source_id: { type: string }

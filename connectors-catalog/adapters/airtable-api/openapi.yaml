# The patterns of the ids keep a tool for records away from the routes under /meta.
openapi: 3.1.0
info: { title: Airtable, version: "1" }

paths:
  /meta/bases:
    get:
      operationId: list_bases
      summary: Lists the bases that the account can use.
      x-risk: read
      x-scopes: ["schema.bases:read"]
      parameters:
        - { $ref: "#/components/parameters/offset" }

  /meta/bases/{base_id}/tables:
    get:
      operationId: list_tables
      summary: Lists a base's tables, with their fields and views.
      x-risk: read
      x-scopes: ["schema.bases:read"]
      parameters:
        - { $ref: "#/components/parameters/base_id" }
    post:
      operationId: create_table
      summary: Creates a table.
      x-risk: write
      x-scopes: ["schema.bases:write"]
      parameters:
        - { $ref: "#/components/parameters/base_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [name, fields]
              properties:
                name: { type: string }
                description: { type: string }
                fields:
                  type: array
                  items: { $ref: "#/components/schemas/Field" }
                  minItems: 1
                  description: The first is the primary field.

  /meta/bases/{base_id}/tables/{table_id}/fields:
    post:
      operationId: create_field
      summary: Adds a field to a table.
      x-risk: write
      x-scopes: ["schema.bases:write"]
      parameters:
        - { $ref: "#/components/parameters/base_id" }
        - { $ref: "#/components/parameters/table_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Field" }

  /{base_id}/{table}/listRecords:
    post:
      operationId: list_records
      summary: Lists a table's records, filtered and sorted.
      description: Empty cells are left out of the reply.
      x-risk: read
      x-scopes: ["data.records:read"]
      parameters:
        - { $ref: "#/components/parameters/base_id" }
        - { $ref: "#/components/parameters/table" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                filterByFormula:
                  type: string
                  description: >-
                    An Airtable formula, such as AND({Stage} = 'Done', FIND('acme', LOWER({Name}))).
                fields: { type: array, items: { type: string }, description: Only these fields. }
                sort:
                  type: array
                  items:
                    type: object
                    additionalProperties: false
                    required: [field]
                    properties:
                      field: { type: string }
                      direction: { type: string, enum: [asc, desc] }
                view: { type: string, description: "Only the records of this view, by its name or id." }
                pageSize: { type: integer, minimum: 1, maximum: 100 }
                maxRecords: { type: integer, minimum: 1, description: "The most records, over all pages." }
                offset:
                  type: string
                  description: The last reply's `offset`. A reply without one is the last page.

  /{base_id}/{table}:
    post:
      operationId: create_records
      summary: Creates up to 10 records.
      x-risk: write
      x-scopes: ["data.records:write"]
      parameters:
        - { $ref: "#/components/parameters/base_id" }
        - { $ref: "#/components/parameters/table" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [records]
              properties:
                records:
                  type: array
                  items:
                    type: object
                    additionalProperties: false
                    required: [fields]
                    properties:
                      fields: { $ref: "#/components/schemas/Cells" }
                  minItems: 1
                  maxItems: 10
                typecast:
                  type: boolean
                  description: >-
                    Lets Airtable convert text to the type of each field, which may add choices to a
                    select.
    patch:
      operationId: update_records
      summary: Sets cells of up to 10 records.
      description: Fields that are left out keep their values.
      x-risk: write
      x-action-class: bulk
      x-scopes: ["data.records:write"]
      parameters:
        - { $ref: "#/components/parameters/base_id" }
        - { $ref: "#/components/parameters/table" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [records]
              properties:
                records:
                  type: array
                  items:
                    type: object
                    additionalProperties: false
                    required: [id, fields]
                    properties:
                      id: { type: string, pattern: "^rec[A-Za-z0-9]+$" }
                      fields: { $ref: "#/components/schemas/Cells" }
                  minItems: 1
                  maxItems: 10
                typecast:
                  type: boolean
                  description: >-
                    Lets Airtable convert text to the type of each field, which may add choices to a
                    select.
    delete:
      operationId: delete_records
      summary: Deletes up to 10 records.
      x-risk: destructive
      x-action-class: delete
      x-scopes: ["data.records:write"]
      parameters:
        - { $ref: "#/components/parameters/base_id" }
        - { $ref: "#/components/parameters/table" }
        - name: records[]
          in: query
          required: true
          description: Their ids.
          schema:
            type: array
            items: { type: string, pattern: "^rec[A-Za-z0-9]+$" }
            minItems: 1
            maxItems: 10

  /{base_id}/{table}#upsert:
    patch:
      operationId: upsert_records
      summary: Updates the records that match on some fields, and creates the rest.
      x-risk: write
      x-action-class: bulk
      x-scopes: ["data.records:write"]
      parameters:
        - { $ref: "#/components/parameters/base_id" }
        - { $ref: "#/components/parameters/table" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [performUpsert, records]
              properties:
                performUpsert:
                  type: object
                  additionalProperties: false
                  required: [fieldsToMergeOn]
                  properties:
                    fieldsToMergeOn:
                      type: array
                      items: { type: string }
                      minItems: 1
                      maxItems: 3
                      description: The fields that identify a record.
                records:
                  type: array
                  items:
                    type: object
                    additionalProperties: false
                    required: [fields]
                    properties:
                      fields: { $ref: "#/components/schemas/Cells" }
                  minItems: 1
                  maxItems: 10
                typecast:
                  type: boolean
                  description: >-
                    Lets Airtable convert text to the type of each field, which may add choices to a
                    select.

  /{base_id}/{table}/{record_id}:
    get:
      operationId: get_record
      summary: Gets one record.
      x-risk: read
      x-scopes: ["data.records:read"]
      parameters:
        - { $ref: "#/components/parameters/base_id" }
        - { $ref: "#/components/parameters/table" }
        - { $ref: "#/components/parameters/record_id" }
    patch:
      operationId: update_record
      summary: Sets cells of one record.
      description: Fields that are left out keep their values.
      x-risk: write
      x-scopes: ["data.records:write"]
      parameters:
        - { $ref: "#/components/parameters/base_id" }
        - { $ref: "#/components/parameters/table" }
        - { $ref: "#/components/parameters/record_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [fields]
              properties:
                fields: { $ref: "#/components/schemas/Cells" }
                typecast:
                  type: boolean
                  description: >-
                    Lets Airtable convert text to the type of each field, which may add choices to a
                    select.

  /{base_id}/{table}/{record_id}/comments:
    get:
      operationId: list_comments
      summary: Lists a record's comments.
      x-risk: read
      x-scopes: ["data.recordComments:read"]
      parameters:
        - { $ref: "#/components/parameters/base_id" }
        - { $ref: "#/components/parameters/table" }
        - { $ref: "#/components/parameters/record_id" }
        - { $ref: "#/components/parameters/offset" }
    post:
      operationId: add_comment
      summary: Comments on a record.
      x-risk: write
      x-action-class: send
      x-scopes: ["data.recordComments:write"]
      parameters:
        - { $ref: "#/components/parameters/base_id" }
        - { $ref: "#/components/parameters/table" }
        - { $ref: "#/components/parameters/record_id" }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [text]
              properties:
                text: { type: string }
                parentCommentId: { type: string, description: The comment that this replies to. }

components:
  parameters:
    base_id:
      name: base_id
      in: path
      required: true
      description: From `list_bases`.
      schema: { type: string, pattern: "^app[A-Za-z0-9]+$" }
    table:
      name: table
      in: path
      required: true
      description: The table's id or name.
      schema: { type: string }
    table_id:
      name: table_id
      in: path
      required: true
      description: From `list_tables`.
      schema: { type: string, pattern: "^tbl[A-Za-z0-9]+$" }
    record_id:
      name: record_id
      in: path
      required: true
      schema: { type: string, pattern: "^rec[A-Za-z0-9]+$" }
    offset:
      name: offset
      in: query
      description: The last reply's `offset`. A reply without one is the last page.
      schema: { type: string }
  schemas:
    Cells:
      type: object
      description: >-
        Values by field name. A select takes the name of a choice, a link a list of record ids, and a date
        ISO 8601. Null empties a cell.
    Field:
      type: object
      additionalProperties: false
      required: [name, type]
      properties:
        name: { type: string }
        type:
          type: string
          description: >-
            Such as singleLineText, multilineText, email, url, number, date, singleSelect or
            multipleRecordLinks.
        description: { type: string }
        options:
          type: object
          description: >-
            What the type needs: {"precision": 0} for a number, {"dateFormat": {"name": "iso"}} for a
            date, {"choices": [{"name": "A"}]} for a select, {"linkedTableId": ".."} for a link.

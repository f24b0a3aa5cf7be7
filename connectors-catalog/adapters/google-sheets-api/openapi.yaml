openapi: 3.1.0
info: { title: Google Sheets, version: v4 }
paths:
  /spreadsheets?fields=spreadsheetId,spreadsheetUrl,properties(title),sheets(properties(sheetId,title)):
    post:
      operationId: create_spreadsheet
      summary: Creates an empty spreadsheet.
      x-risk: write
      x-action-class: minor
      x-scopes: [https://www.googleapis.com/auth/spreadsheets]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [properties]
              properties:
                properties: { $ref: "#/components/schemas/Title" }
                sheets: { type: array, items: { $ref: "#/components/schemas/NewSheet" } }
  /spreadsheets/{spreadsheetId}?fields=spreadsheetId,spreadsheetUrl,properties(title,locale,timeZone),sheets(properties(sheetId,title,hidden,gridProperties)),namedRanges:
    get:
      operationId: get_spreadsheet
      summary: Lists a spreadsheet's sheets, with their ids and sizes, and its named ranges.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/spreadsheets.readonly]
      parameters: [$ref: "#/components/parameters/spreadsheetId"]

  /spreadsheets/{spreadsheetId}/values/{range}:
    parameters:
      - $ref: "#/components/parameters/spreadsheetId"
      - $ref: "#/components/parameters/range"
    get:
      operationId: read_cells
      summary: Reads a range, as rows.
      description: Empty rows and cells at the end are left out. Read a large sheet in parts, such as `Sheet1!1:200`.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/spreadsheets.readonly]
      parameters:
        - { name: valueRenderOption, in: query, schema: { type: string, enum: [FORMATTED_VALUE, UNFORMATTED_VALUE, FORMULA] } }
    put:
      operationId: write_cells
      summary: Writes rows over what a range holds.
      x-risk: destructive
      x-scopes: [https://www.googleapis.com/auth/spreadsheets]
      parameters: [$ref: "#/components/parameters/valueInputOption"]
      requestBody: { $ref: "#/components/requestBodies/rows" }
  /spreadsheets/{spreadsheetId}/values/{range}:append?insertDataOption=INSERT_ROWS:
    post:
      operationId: append_rows
      summary: Inserts rows after the table that a range is in.
      x-risk: write
      x-scopes: [https://www.googleapis.com/auth/spreadsheets]
      parameters:
        - $ref: "#/components/parameters/spreadsheetId"
        - $ref: "#/components/parameters/range"
        - $ref: "#/components/parameters/valueInputOption"
      requestBody: { $ref: "#/components/requestBodies/rows" }
  /spreadsheets/{spreadsheetId}/values/{range}:clear:
    post:
      operationId: clear_cells
      summary: Empties a range, and keeps its formatting.
      x-risk: destructive
      x-action-class: delete
      x-scopes: [https://www.googleapis.com/auth/spreadsheets]
      parameters:
        - $ref: "#/components/parameters/spreadsheetId"
        - $ref: "#/components/parameters/range"

  # One endpoint makes every other change. Each tool takes only the requests that suit its risk.
  /spreadsheets/{spreadsheetId}:batchUpdate#arrange:
    post:
      operationId: add_or_rename_sheets
      summary: Adds sheets to a spreadsheet, or renames them.
      x-risk: write
      x-action-class: minor
      x-scopes: [https://www.googleapis.com/auth/spreadsheets]
      parameters: [$ref: "#/components/parameters/spreadsheetId"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [requests]
              properties:
                requests:
                  type: array
                  minItems: 1
                  items:
                    type: object
                    description: Exactly one of these.
                    additionalProperties: false
                    minProperties: 1
                    maxProperties: 1
                    properties:
                      addSheet: { $ref: "#/components/schemas/NewSheet" }
                      updateSheetProperties:
                        type: object
                        additionalProperties: false
                        required: [properties, fields]
                        properties:
                          fields: { type: string, enum: [title] }
                          properties:
                            type: object
                            additionalProperties: false
                            required: [sheetId, title]
                            properties: { sheetId: { type: integer }, title: { type: string } }
  /spreadsheets/{spreadsheetId}:batchUpdate#delete:
    post:
      operationId: delete_rows_or_sheets
      summary: Deletes rows, columns or whole sheets.
      description: Each request shifts what follows, so delete from the bottom up.
      x-risk: destructive
      x-action-class: delete
      x-scopes: [https://www.googleapis.com/auth/spreadsheets]
      parameters: [$ref: "#/components/parameters/spreadsheetId"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [requests]
              properties:
                requests:
                  type: array
                  minItems: 1
                  items:
                    type: object
                    description: Exactly one of these.
                    additionalProperties: false
                    minProperties: 1
                    maxProperties: 1
                    properties:
                      deleteSheet:
                        type: object
                        additionalProperties: false
                        required: [sheetId]
                        properties: { sheetId: { type: integer } }
                      deleteDimension:
                        type: object
                        additionalProperties: false
                        required: [range]
                        properties:
                          range:
                            type: object
                            additionalProperties: false
                            required: [sheetId, dimension, startIndex, endIndex]
                            properties:
                              sheetId: { type: integer }
                              dimension: { type: string, enum: [ROWS, COLUMNS] }
                              startIndex: { type: integer, minimum: 0, description: Row 1 and column A are 0. }
                              endIndex: { type: integer, minimum: 1, description: The first that stays. }

components:
  parameters:
    spreadsheetId: { name: spreadsheetId, in: path, required: true, description: The part of its URL after /d/., schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" } }
    range: { name: range, in: path, required: true, description: "Such as `Sheet1!A1:D20`, `'My sheet'!A:C` or `Sheet1`.", schema: { type: string } }
    valueInputOption:
      name: valueInputOption
      in: query
      required: true
      description: RAW stores values as they are. USER_ENTERED reads dates and runs formulas, so never use it for text from elsewhere.
      schema: { type: string, enum: [RAW, USER_ENTERED] }
  requestBodies:
    rows:
      required: true
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [values]
            properties:
              values:
                type: array
                description: Rows of cells. Null leaves a cell as it is.
                items: { type: array, items: { type: [string, number, boolean, "null"] } }
  schemas:
    Title:
      type: object
      additionalProperties: false
      required: [title]
      properties: { title: { type: string } }
    NewSheet:
      type: object
      additionalProperties: false
      required: [properties]
      properties: { properties: { $ref: "#/components/schemas/Title" } }

openapi: 3.1.0
info: { title: Google Docs, version: v1 }
paths:
  /documents?fields=documentId,title,revisionId:
    post:
      operationId: create_document
      summary: Creates an empty document. Fill it with append_text.
      x-risk: write
      x-action-class: minor
      x-scopes: [https://www.googleapis.com/auth/documents]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [title]
              properties: { title: { type: string } }
  # A hook turns the reply into text.
  /documents/{documentId}?includeTabsContent=true:
    get:
      operationId: read_document
      summary: Reads every tab of a document as text.
      description: >-
        Each paragraph starts with its range of indexes and its style, such as `[1-9 HEADING_1]`.
        What stands in ⟦ ⟧ is a note, such as a link's target, and is not the document's text.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/documents.readonly]
      parameters: [$ref: "#/components/parameters/documentId"]

  # One endpoint makes every change. Each tool takes only the requests that suit its risk.
  /documents/{documentId}:batchUpdate#append:
    post:
      operationId: append_text
      summary: Adds plain text at the end of a document.
      x-risk: write
      x-scopes: [https://www.googleapis.com/auth/documents]
      parameters: [$ref: "#/components/parameters/documentId"]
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
                    additionalProperties: false
                    required: [insertText]
                    properties:
                      insertText:
                        type: object
                        additionalProperties: false
                        required: [text, endOfSegmentLocation]
                        properties:
                          text: { type: string, description: Start with a line break for a new paragraph. }
                          endOfSegmentLocation:
                            type: object
                            description: Empty for the first tab.
                            additionalProperties: false
                            properties: { tabId: { type: string } }
  /documents/{documentId}:batchUpdate#edit:
    post:
      operationId: edit_document
      summary: Replaces, inserts, deletes or formats text.
      description: >-
        Indexes come from read_document, and count UTF-16 units. Each request shifts what follows,
        so work from the end backwards. If one request fails, none is applied.
      x-risk: destructive
      x-scopes: [https://www.googleapis.com/auth/documents]
      parameters: [$ref: "#/components/parameters/documentId"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [requests, writeControl]
              properties:
                # Required, because the document may change while a person decides.
                writeControl:
                  type: object
                  additionalProperties: false
                  required: [requiredRevisionId]
                  properties:
                    requiredRevisionId: { type: string, description: The `revisionId` that you read. The edit fails if the document has changed since. }
                requests: { type: array, minItems: 1, items: { $ref: "#/components/schemas/Edit" } }

components:
  parameters:
    documentId: { name: documentId, in: path, required: true, description: The part of its URL after /d/., schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" } }
  schemas:
    Range:
      type: object
      additionalProperties: false
      required: [startIndex, endIndex]
      properties:
        startIndex: { type: integer, minimum: 1 }
        endIndex: { type: integer, description: The first index after the range. }
        tabId: { type: string }
    Edit:
      type: object
      description: Exactly one of these.
      additionalProperties: false
      minProperties: 1
      maxProperties: 1
      properties:
        replaceAllText:
          type: object
          description: Applies in every tab.
          additionalProperties: false
          required: [containsText, replaceText]
          properties:
            containsText:
              type: object
              additionalProperties: false
              required: [text, matchCase]
              properties: { text: { type: string }, matchCase: { type: boolean } }
            replaceText: { type: string }
        insertText:
          type: object
          additionalProperties: false
          required: [text, location]
          properties:
            text: { type: string }
            location:
              type: object
              additionalProperties: false
              required: [index]
              properties: { index: { type: integer, minimum: 1 }, tabId: { type: string } }
        deleteContentRange:
          type: object
          description: The last line break of a tab or a cell cannot be deleted.
          additionalProperties: false
          required: [range]
          properties: { range: { $ref: "#/components/schemas/Range" } }
        updateParagraphStyle:
          type: object
          additionalProperties: false
          required: [range, paragraphStyle, fields]
          properties:
            range: { $ref: "#/components/schemas/Range" }
            fields: { type: string, enum: [namedStyleType] }
            paragraphStyle:
              type: object
              additionalProperties: false
              required: [namedStyleType]
              properties:
                namedStyleType: { type: string, enum: [NORMAL_TEXT, TITLE, SUBTITLE, HEADING_1, HEADING_2, HEADING_3, HEADING_4] }
        updateTextStyle:
          type: object
          additionalProperties: false
          required: [range, textStyle, fields]
          properties:
            range: { $ref: "#/components/schemas/Range" }
            fields: { type: string, description: "The styles to set, such as `bold,italic`." }
            textStyle:
              type: object
              additionalProperties: false
              properties:
                bold: { type: boolean }
                italic: { type: boolean }
                link: { type: object, additionalProperties: false, properties: { url: { type: string } } }
        createParagraphBullets:
          type: object
          additionalProperties: false
          required: [range, bulletPreset]
          properties:
            range: { $ref: "#/components/schemas/Range" }
            bulletPreset: { type: string, enum: [BULLET_DISC_CIRCLE_SQUARE, NUMBERED_DECIMAL_ALPHA_ROMAN, BULLET_CHECKBOX] }

# Every style and body, under names and texts that try to become code.
openapi: 3.1.0
info: { title: "*/ throw 1; /*", version: "1" }
security: [{ key: [] }]
paths:
  /styles/{simple}/{label}/{matrix}:
    get:
      operationId: styles
      description: "@ts-expect-error\n*/ } \u2028 `${process.exit(1)}` \\"
      parameters:
        - { name: simple, in: path, required: true, schema: { type: string } }
        - { name: label, in: path, required: true, style: label, explode: true, schema: { type: array } }
        - { name: matrix, in: path, required: true, style: matrix, explode: true, schema: { type: object } }
        - { name: each, in: query, schema: { type: array } }
        - { name: csv, in: query, explode: false, schema: { type: array } }
        - { name: pipe, in: query, style: pipeDelimited, explode: false, schema: { type: array } }
        - { name: deep, in: query, style: deepObject, schema: { type: object } }
        - { name: spread, in: query, schema: { type: object } }
        - { name: raw, in: query, allowReserved: true, schema: { type: string } }
        - { name: json, in: query, content: { application/json: { schema: { type: object } } } }
        - { name: __proto__, in: query, explode: false, schema: { type: array } }
        - { name: X-Ids, in: header, schema: { type: array } }
        - { name: session, in: cookie, schema: { type: string } }
  /form:
    post:
      operationId: constructor
      requestBody: { content: { application/x-www-form-urlencoded: { schema: { type: object } } } }
  /upload:
    post:
      operationId: then
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              properties: { file: { type: string, format: binary }, meta: { type: object } }
    put:
      operationId: __proto__
      requestBody: { content: { application/octet-stream: {} } }
  /{tenant}/pets:
    post:
      operationId: delete
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Cat" } } }
      responses:
        200: { content: { application/json: { schema: { $ref: "#/components/schemas/Promise" } } } }
  "/missing/\"'`*/":
    get: { operationId: a-b }
    put: { operationId: a.b, deprecated: true }
    post: { operationId: "\"); throw 1; //" }
components:
  securitySchemes:
    key: { type: apiKey, in: header, name: X-Key }
  schemas:
    Pet: { oneOf: [$ref: "#/components/schemas/Cat", $ref: "#/components/schemas/class"] }
    Cat:
      allOf:
        - $ref: "#/components/schemas/Pet"
        - { type: object, required: [lives], properties: { lives: { type: integer } } }
    class: { type: object, additionalProperties: { $ref: "#/components/schemas/class" } }
    Class: { type: array, items: { $ref: "#/components/schemas/Class" } }
    "*/ 1": { enum: ["\"", "\\", "\u2028", "`${1}`", -1.5, null, [], {}] }
    Promise:
      description: "/ @ts-ignore *"
      properties:
        __proto__: { $ref: "#/components/schemas/Class" }
        new: { $ref: "#/components/schemas/*~1%201" }
        "": { type: boolean }
        "a\"; b\n": { $ref: "#/components/schemas/Pet" }

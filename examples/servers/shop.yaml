openapi: 3.1.0
info: { title: Shop, version: "1" }
security: [{ key: [] }]
paths:
  /orders/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: integer } }
    get:
      operationId: getOrder
      summary: Get an order and its status
      responses:
        "200":
          description: The order
          content:
            application/json:
              schema:
                type: object
                properties:
                  id: { type: integer }
                  item: { type: string }
                  status: { enum: [open, shipped] }
    delete:
      operationId: cancelOrder
      summary: Cancel an order
      responses:
        "204": { description: Cancelled }
components:
  securitySchemes:
    key: { type: apiKey, in: header, name: X-Shop-Key }

openapi: 3.1.0
info: { title: Poyo, version: "1" }

paths:
  /v1/catalog/models?limit=100:
    get:
      operationId: list_models
      summary: Lists the models, up to 100.
      description: If the reply says `has_more`, give a category.
      x-risk: read
      parameters:
        - name: category
          in: query
          description: One of the list's categories, such as image, video, img2img or img2vid.
          schema: { type: string }

  /v1/catalog/models/{model}:
    get:
      operationId: get_model
      summary: Gets a model's input schema, examples and price.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/model" }

  /api/generate/submit:
    post:
      operationId: generate
      summary: Starts to generate an image or a video, which costs money.
      description: Follow it with `get_task`.
      x-risk: write
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [model, input]
              properties:
                model: { type: string, description: A `model_id` from `list_models`. }
                input:
                  type: object
                  description: >-
                    As the `input_schema` from `get_model` describes it, such as {"prompt": "A red kite",
                    "size": "1:1"}.

  /api/generate/status/{task_id}:
    get:
      operationId: get_task
      summary: Gets a task's progress and, once it is finished, the URLs of its files.
      description: It has ended when its status is `finished` or `failed`. A video may take minutes.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/task_id" }

  /api/user/balance:
    get:
      operationId: get_balance
      summary: Gets the account's balance.
      x-risk: read

components:
  parameters:
    model:
      name: model
      in: path
      required: true
      description: A `model_id` from `list_models`.
      schema: { type: string }
    task_id:
      name: task_id
      in: path
      required: true
      description: From `generate`.
      schema: { type: string }

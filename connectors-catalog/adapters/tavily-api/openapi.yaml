openapi: 3.1.0
info: { title: Tavily, version: "1" }

paths:
  /search:
    post:
      operationId: search
      summary: Searches the web, and gives the relevant passages of each page.
      x-risk: read
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [query]
              properties:
                query: { type: string }
                max_results: { type: integer, minimum: 1, maximum: 20 }
                search_depth:
                  type: string
                  enum: [basic, advanced]
                  description: "`advanced` finds better passages, and uses more credits."
                topic: { type: string, enum: [general, news, finance] }
                time_range:
                  type: string
                  enum: [day, week, month, year]
                  description: Only pages from the last day, week, month or year.
                include_domains: { type: array, items: { type: string } }
                exclude_domains: { type: array, items: { type: string } }
                include_answer:
                  type: boolean
                  description: Adds a short answer that a model wrote from the results.

  /extract:
    post:
      operationId: extract
      summary: Reads web pages as Markdown.
      description: The reply's `failed_results` are the pages that could not be read.
      x-risk: read
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [urls]
              properties:
                urls: { type: array, items: { type: string }, minItems: 1, maxItems: 20 }
                query: { type: string, description: Keeps only the passages about this. }
                extract_depth:
                  type: string
                  enum: [basic, advanced]
                  description: "`advanced` also reads tables and embedded content, and uses more credits."

  /map:
    post:
      operationId: map
      summary: Lists a site's URLs without their content.
      x-risk: read
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [url, limit]
              properties:
                url: { type: string, description: Where to start. }
                limit: { type: integer, minimum: 1, description: The most pages to visit. }
                instructions: { type: string, description: "Which pages are wanted, in plain words." }
                max_depth: { type: integer, minimum: 1, maximum: 5, description: How many links deep to go. }
                select_paths:
                  type: array
                  items: { type: string }
                  description: Regular expressions for the paths to visit.
                exclude_paths:
                  type: array
                  items: { type: string }
                  description: Regular expressions for the paths to skip.
                allow_external: { type: boolean, description: Whether to include links to other sites. }

  /crawl:
    post:
      operationId: crawl
      summary: Reads a site by following its links, which uses credits for each page.
      description: It replies when it is done, so keep `limit` small.
      x-risk: write
      x-action-class: bulk
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [url, limit]
              properties:
                url: { type: string, description: Where to start. }
                limit: { type: integer, minimum: 1, description: The most pages to visit. }
                instructions: { type: string, description: "Which pages are wanted, in plain words." }
                max_depth: { type: integer, minimum: 1, maximum: 5, description: How many links deep to go. }
                select_paths:
                  type: array
                  items: { type: string }
                  description: Regular expressions for the paths to visit.
                exclude_paths:
                  type: array
                  items: { type: string }
                  description: Regular expressions for the paths to skip.
                allow_external: { type: boolean, description: Whether to include links to other sites. }

  /research:
    post:
      operationId: start_research
      summary: Starts a research report, which uses many credits.
      description: It takes minutes. Follow it with `get_research`.
      x-risk: write
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [input]
              properties:
                input: { type: string, description: "The question, with what the report should cover." }
                model:
                  type: string
                  enum: [mini, pro, auto]
                  description: "`mini` suits a narrow question, and `pro` a broad one."

  /research/{request_id}:
    get:
      operationId: get_research
      summary: Gets a research task's status and, once it is completed, its report and sources.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/request_id" }

components:
  parameters:
    request_id:
      name: request_id
      in: path
      required: true
      description: From `start_research`.
      schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" }

# Bodies are closed: `actions` would let a read click and type on a site, and `webhook` would send results
# elsewhere.
openapi: 3.1.0
info: { title: Firecrawl, version: "1" }

paths:
  /search:
    post:
      operationId: search
      summary: Searches the web.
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
                query: { type: string, description: "It may use operators such as site:example.com." }
                limit: { type: integer, minimum: 1, maximum: 100 }
                sources: { type: array, items: { type: string, enum: [web, news, images] } }
                tbs:
                  type: string
                  description: >-
                    How recent: qdr:d, qdr:w, qdr:m or qdr:y for the last day, week, month or year.
                country: { type: string, description: "An ISO code, such as DE." }

  /scrape:
    post:
      operationId: scrape
      summary: Reads one web page or PDF.
      x-risk: read
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [url]
              properties:
                url: { type: string }
                formats:
                  type: array
                  items: { type: string, enum: [markdown, summary, links, html] }
                  description: Markdown by default.
                onlyMainContent: { type: boolean, description: "False keeps menus, headers and footers." }
                waitFor:
                  type: integer
                  minimum: 0
                  maximum: 30000
                  description: Milliseconds to let the page load.
                maxAge:
                  type: integer
                  minimum: 0
                  description: The oldest cached copy to accept, in milliseconds. 0 fetches it afresh.

  /scrape#extract:
    post:
      operationId: extract
      summary: Draws structured data from one web page.
      x-risk: read
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [url, formats]
              properties:
                url: { type: string }
                formats:
                  type: array
                  items:
                    type: object
                    additionalProperties: false
                    required: [type, prompt]
                    properties:
                      type: { type: string, enum: [json] }
                      prompt: { type: string, description: What to draw from the page. }
                      schema: { type: object, description: A JSON Schema for the data. }
                  minItems: 1
                  maxItems: 1

  /map:
    post:
      operationId: map
      summary: Lists a site's URLs without reading them.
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
                url: { type: string }
                limit: { type: integer, minimum: 1, maximum: 5000 }
                search: { type: string, description: Puts the URLs about this first. }
                includeSubdomains: { type: boolean }

  /crawl:
    post:
      operationId: start_crawl
      summary: Starts to read a site by following its links, which uses credits for each page.
      description: Follow it with `get_crawl`.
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
                url: { type: string }
                limit: { type: integer, minimum: 1, description: The most pages to read. }
                includePaths:
                  type: array
                  items: { type: string }
                  description: Regular expressions for the paths to read.
                excludePaths:
                  type: array
                  items: { type: string }
                  description: Regular expressions for the paths to skip.
                maxDiscoveryDepth: { type: integer, minimum: 0, description: How many links deep to go. }
                crawlEntireDomain:
                  type: boolean
                  description: Also follows links that are not below `url`.
                scrapeOptions: { $ref: "#/components/schemas/PageOptions" }

  /crawl/{id}:
    get:
      operationId: get_crawl
      summary: Gets a crawl's progress and pages.
      description: It goes on while its status is `scraping`. A reply with `next` has more pages.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/id" }
        - { $ref: "#/components/parameters/skip" }
        - { $ref: "#/components/parameters/limit" }
    delete:
      operationId: cancel_crawl
      summary: Stops a crawl.
      x-risk: write
      parameters:
        - { $ref: "#/components/parameters/id" }

  /crawl/{id}/errors:
    get:
      operationId: get_crawl_errors
      summary: Lists the pages that a crawl could not read.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/id" }

  /batch/scrape:
    post:
      operationId: start_batch
      summary: Starts to read a list of URLs, which uses credits for each.
      description: Follow it with `get_batch`.
      x-risk: write
      x-action-class: bulk
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [urls]
              properties:
                urls: { type: array, items: { type: string }, minItems: 1 }
                formats:
                  type: array
                  items: { type: string, enum: [markdown, summary, links, html] }
                  description: Markdown by default.
                onlyMainContent: { type: boolean, description: "False keeps menus, headers and footers." }
                waitFor:
                  type: integer
                  minimum: 0
                  maximum: 30000
                  description: Milliseconds to let the page load.
                maxAge:
                  type: integer
                  minimum: 0
                  description: The oldest cached copy to accept, in milliseconds. 0 fetches it afresh.

  /batch/scrape/{id}:
    get:
      operationId: get_batch
      summary: Gets a batch's progress and pages.
      description: It goes on while its status is `scraping`. A reply with `next` has more pages.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/id" }
        - { $ref: "#/components/parameters/skip" }
        - { $ref: "#/components/parameters/limit" }
    delete:
      operationId: cancel_batch
      summary: Stops a batch.
      x-risk: write
      parameters:
        - { $ref: "#/components/parameters/id" }

  /batch/scrape/{id}/errors:
    get:
      operationId: get_batch_errors
      summary: Lists the pages that a batch could not read.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/id" }

  /team/credit-usage:
    get:
      operationId: get_credits
      summary: Gets the credits that are left.
      x-risk: read

components:
  parameters:
    id:
      name: id
      in: path
      required: true
      description: From the reply that started the job.
      schema: { type: string, pattern: "^[0-9A-Fa-f-]+$" }
    skip:
      name: skip
      in: query
      description: How many pages to pass over, as in the last reply's `next`.
      schema: { type: integer, minimum: 0 }
    limit:
      name: limit
      in: query
      description: How many pages to return. Pages are long, so ask for a few.
      schema: { type: integer, minimum: 1 }
  schemas:
    PageOptions:
      type: object
      description: How to read each page.
      additionalProperties: false
      properties:
        formats:
          type: array
          items: { type: string, enum: [markdown, summary, links, html] }
          description: Markdown by default.
        onlyMainContent: { type: boolean, description: "False keeps menus, headers and footers." }
        waitFor:
          type: integer
          minimum: 0
          maximum: 30000
          description: Milliseconds to let the page load.
        maxAge:
          type: integer
          minimum: 0
          description: The oldest cached copy to accept, in milliseconds. 0 fetches it afresh.

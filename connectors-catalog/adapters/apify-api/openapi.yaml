# `waitForFinish` stays below the default deadline of a call, so that the id of a run is not lost.
openapi: 3.1.0
info: { title: Apify, version: "1" }

paths:
  /store:
    get:
      operationId: search_actors
      summary: Searches Apify's store for actors, which are hosted scrapers, with their prices.
      description: Each result is long, so ask for a few.
      x-risk: read
      parameters:
        - { name: search, in: query, schema: { type: string } }
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/offset" }

  /actors:
    get:
      operationId: list_actors
      summary: Lists the actors that the account has made or used.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/desc" }
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/offset" }

  /actors/{actor_id}/builds/default:
    get:
      operationId: get_actor_input
      summary: Gets the schema of an actor's input.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/actor_id" }

  /actors/{actor_id}/runs:
    post:
      operationId: run_actor
      summary: Starts an actor, which costs money.
      description: Follow the run with `get_run`, then read its results with `get_dataset_items`.
      x-risk: write
      parameters:
        - { $ref: "#/components/parameters/actor_id" }
        - { $ref: "#/components/parameters/waitForFinish" }
        - { $ref: "#/components/parameters/maxItems" }
        - { $ref: "#/components/parameters/maxTotalChargeUsd" }
        - { $ref: "#/components/parameters/timeout" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, description: "The actor's input, as `get_actor_input` describes it." }

  /actor-tasks:
    get:
      operationId: list_tasks
      summary: Lists the saved tasks, each an actor with its input.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/desc" }
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/offset" }

  /actor-tasks/{task_id}/runs:
    post:
      operationId: run_task
      summary: Starts a saved task, which costs money.
      description: Follow the run with `get_run`.
      x-risk: write
      parameters:
        - { $ref: "#/components/parameters/task_id" }
        - { $ref: "#/components/parameters/waitForFinish" }
        - { $ref: "#/components/parameters/maxItems" }
        - { $ref: "#/components/parameters/maxTotalChargeUsd" }
        - { $ref: "#/components/parameters/timeout" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, description: "Fields of the saved input to override, or {}." }

  /actor-runs:
    get:
      operationId: list_runs
      summary: Lists the account's runs.
      x-risk: read
      parameters:
        - name: status
          in: query
          schema: { type: string, enum: [READY, RUNNING, SUCCEEDED, FAILED, ABORTED, TIMED-OUT] }
        - { $ref: "#/components/parameters/desc" }
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/offset" }

  /actor-runs/{run_id}:
    get:
      operationId: get_run
      summary: Gets a run's status, its cost and where its results are.
      description: A run has ended when its status is SUCCEEDED, FAILED, ABORTED or TIMED-OUT.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/run_id" }
        - { $ref: "#/components/parameters/waitForFinish" }

  /actor-runs/{run_id}/log:
    get:
      operationId: get_run_log
      summary: Reads a run's log.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/run_id" }

  /actor-runs/{run_id}/abort:
    post:
      operationId: abort_run
      summary: Stops a run, and keeps its results so far.
      x-risk: write
      parameters:
        - { $ref: "#/components/parameters/run_id" }
        - name: gracefully
          in: query
          description: Gives the actor time to save its state.
          schema: { type: boolean }

  /datasets:
    get:
      operationId: list_datasets
      summary: Lists the account's datasets.
      x-risk: read
      parameters:
        - name: unnamed
          in: query
          description: Includes those that runs made for themselves.
          schema: { type: boolean }
        - { $ref: "#/components/parameters/desc" }
        - { $ref: "#/components/parameters/limit" }
        - { $ref: "#/components/parameters/offset" }

  /datasets/{dataset_id}:
    delete:
      operationId: delete_dataset
      summary: Deletes a dataset with all its items.
      x-risk: destructive
      x-action-class: delete
      parameters:
        - { $ref: "#/components/parameters/dataset_id" }

  /datasets/{dataset_id}/items:
    get:
      operationId: get_dataset_items
      summary: Reads the results in a dataset.
      description: The header `x-apify-pagination-total` says how many there are.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/dataset_id" }
        - name: limit
          in: query
          required: true
          description: How many to return.
          schema: { type: integer, minimum: 1, maximum: 1000 }
        - { $ref: "#/components/parameters/offset" }
        - name: fields
          in: query
          explode: false
          description: Only these fields of each item.
          schema: { type: array, items: { type: string } }
        - name: clean
          in: query
          description: Leaves out empty items and hidden fields.
          schema: { type: boolean }

  /key-value-stores/{store_id}/keys:
    get:
      operationId: list_store_keys
      summary: Lists the files and values that a run saved.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/store_id" }
        - { $ref: "#/components/parameters/limit" }
        - name: exclusiveStartKey
          in: query
          description: The last reply's `nextExclusiveStartKey`.
          schema: { type: string }

  /key-value-stores/{store_id}/records/{key}:
    get:
      operationId: get_store_record
      summary: Reads a file or a value that a run saved.
      x-risk: read
      parameters:
        - { $ref: "#/components/parameters/store_id" }
        - { $ref: "#/components/parameters/key" }

components:
  parameters:
    actor_id:
      name: actor_id
      in: path
      required: true
      description: An actor's id, or `username~name` with a tilde in place of the slash.
      schema: { type: string, pattern: "^[A-Za-z0-9_.~-]+$" }
    task_id:
      name: task_id
      in: path
      required: true
      description: From `list_tasks`.
      schema: { type: string, pattern: "^[A-Za-z0-9_.~-]+$" }
    run_id: { name: run_id, in: path, required: true, schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" } }
    dataset_id:
      name: dataset_id
      in: path
      required: true
      description: A run's `defaultDatasetId`.
      schema: { type: string, pattern: "^[A-Za-z0-9_.~-]+$" }
    store_id:
      name: store_id
      in: path
      required: true
      description: A run's `defaultKeyValueStoreId`.
      schema: { type: string, pattern: "^[A-Za-z0-9_.~-]+$" }
    key:
      name: key
      in: path
      required: true
      description: From `list_store_keys`. Many actors write `OUTPUT`.
      schema: { type: string }
    offset: { name: offset, in: query, description: How many to skip., schema: { type: integer, minimum: 0 } }
    desc: { name: desc, in: query, description: Newest first., schema: { type: boolean } }
    waitForFinish:
      name: waitForFinish
      in: query
      description: How many seconds to wait for the run to end before replying.
      schema: { type: integer, minimum: 0, maximum: 45 }
    maxItems:
      name: maxItems
      in: query
      description: The most results to pay for, where the actor charges by result.
      schema: { type: integer, minimum: 1 }
    maxTotalChargeUsd:
      name: maxTotalChargeUsd
      in: query
      description: The most to pay, where the actor charges by event.
      schema: { type: number, exclusiveMinimum: 0 }
    timeout:
      name: timeout
      in: query
      description: Stops the run after this many seconds.
      schema: { type: integer, minimum: 1 }
    limit:
      name: limit
      in: query
      description: How many to return.
      schema: { type: integer, minimum: 1, maximum: 1000 }

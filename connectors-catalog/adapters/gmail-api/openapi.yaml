# Hooks build each `raw` message from a mail's fields, and turn messages that are read into text.
openapi: 3.1.0
info: { title: Gmail, version: v1 }
paths:
  /users/me/profile:
    get:
      operationId: get_profile
      summary: Gives the mailbox's own address.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/gmail.readonly]

  /users/me/threads:
    get:
      operationId: search_threads
      summary: Finds conversations, each with a snippet.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/gmail.readonly]
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/maxResults"
        - $ref: "#/components/parameters/pageToken"
  /users/me/threads/{id}?format=full:
    get:
      operationId: read_thread
      summary: Reads every message of a conversation as text.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/gmail.readonly]
      parameters: [$ref: "#/components/parameters/id"]
  /users/me/threads/{id}/modify:
    post:
      operationId: label_thread
      summary: Labels, moves or archives a whole conversation.
      x-risk: write
      x-action-class: minor
      x-scopes: [https://www.googleapis.com/auth/gmail.modify]
      parameters: [$ref: "#/components/parameters/id"]
      requestBody: { $ref: "#/components/requestBodies/labels" }

  /users/me/messages:
    get:
      operationId: search_messages
      summary: Finds single messages, and gives only their ids.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/gmail.readonly]
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/maxResults"
        - $ref: "#/components/parameters/pageToken"
  /users/me/messages/{id}?format=full:
    get:
      operationId: read_message
      summary: Reads a message as text, and lists its attachments.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/gmail.readonly]
      parameters: [$ref: "#/components/parameters/id"]
  /users/me/messages/{id}/attachments/{attachmentId}:
    get:
      operationId: read_attachment
      summary: Reads one attachment of a message.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/gmail.readonly]
      parameters:
        - $ref: "#/components/parameters/id"
        - { name: attachmentId, in: path, required: true, schema: { type: string, pattern: "^[A-Za-z0-9_=-]+$" } }
  /users/me/messages/send:
    post:
      operationId: send_message
      summary: Sends a new mail.
      x-risk: write
      x-action-class: send
      x-scopes: [https://www.googleapis.com/auth/gmail.send]
      requestBody: { $ref: "#/components/requestBodies/message" }
  /users/me/messages/send#reply:
    post:
      operationId: reply_to_message
      summary: Sends a reply in a conversation.
      description: It goes only to those you name. Keep the subject, with "Re:" before it.
      x-risk: write
      x-action-class: send
      x-scopes: [https://www.googleapis.com/auth/gmail.send]
      requestBody: { $ref: "#/components/requestBodies/message" }
  /users/me/messages/{id}/modify:
    post:
      operationId: label_message
      summary: Labels, moves or archives a message, or marks it as read.
      x-risk: write
      x-action-class: minor
      x-scopes: [https://www.googleapis.com/auth/gmail.modify]
      parameters: [$ref: "#/components/parameters/id"]
      requestBody: { $ref: "#/components/requestBodies/labels" }
  /users/me/messages/batchModify:
    post:
      operationId: label_messages
      summary: Changes the labels of many messages at once.
      x-risk: write
      x-action-class: bulk
      x-scopes: [https://www.googleapis.com/auth/gmail.modify]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [ids]
              properties:
                ids: { type: array, minItems: 1, maxItems: 1000, items: { type: string } }
                addLabelIds: { $ref: "#/components/schemas/Added" }
                removeLabelIds: { $ref: "#/components/schemas/Removed" }
  /users/me/messages/{id}/trash:
    post:
      operationId: trash_message
      summary: Moves a message to the trash, which Gmail empties after 30 days.
      x-risk: destructive
      x-action-class: delete
      x-scopes: [https://www.googleapis.com/auth/gmail.modify]
      parameters: [$ref: "#/components/parameters/id"]
  /users/me/messages/{id}/untrash:
    post:
      operationId: restore_message
      summary: Takes a message out of the trash.
      x-risk: write
      x-action-class: minor
      x-scopes: [https://www.googleapis.com/auth/gmail.modify]
      parameters: [$ref: "#/components/parameters/id"]

  /users/me/drafts:
    get:
      operationId: list_drafts
      summary: Finds drafts, and gives only their ids.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/gmail.readonly]
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/maxResults"
        - $ref: "#/components/parameters/pageToken"
    post:
      operationId: create_draft
      summary: Saves a new mail or a reply as a draft, without sending it.
      x-risk: write
      x-action-class: minor
      x-scopes: [https://www.googleapis.com/auth/gmail.compose]
      requestBody: { $ref: "#/components/requestBodies/draft" }
  /users/me/drafts/{id}?format=full:
    get:
      operationId: read_draft
      summary: Reads a draft as text.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/gmail.readonly]
      parameters: [$ref: "#/components/parameters/id"]
  /users/me/drafts/{id}:
    parameters: [$ref: "#/components/parameters/id"]
    put:
      operationId: replace_draft
      summary: Replaces all of a draft, and drops its attachments.
      x-risk: destructive
      x-scopes: [https://www.googleapis.com/auth/gmail.compose]
      requestBody: { $ref: "#/components/requestBodies/draft" }
    delete:
      operationId: delete_draft
      summary: Deletes a draft for good.
      x-risk: destructive
      x-action-class: delete
      x-scopes: [https://www.googleapis.com/auth/gmail.compose]
  # The mail is given again, because a draft can change after a person has approved its id.
  /users/me/drafts/send:
    post:
      operationId: send_draft
      summary: Sends the mail that you give in place of a draft, which then goes.
      description: Nothing of the saved draft is sent, not even its attachments.
      x-risk: write
      x-action-class: send
      x-scopes: [https://www.googleapis.com/auth/gmail.compose]
      requestBody: { $ref: "#/components/requestBodies/draft" }

  /users/me/labels:
    get:
      operationId: list_labels
      summary: Lists the labels and their ids.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/gmail.readonly]
    post:
      operationId: create_label
      summary: Creates a label.
      x-risk: write
      x-action-class: minor
      x-scopes: [https://www.googleapis.com/auth/gmail.labels]
      requestBody: { $ref: "#/components/requestBodies/label" }
  /users/me/labels/{id}:
    parameters: [$ref: "#/components/parameters/id"]
    patch:
      operationId: rename_label
      summary: Renames a label.
      x-risk: write
      x-action-class: minor
      x-scopes: [https://www.googleapis.com/auth/gmail.labels]
      requestBody: { $ref: "#/components/requestBodies/label" }
    delete:
      operationId: delete_label
      summary: Deletes a label, and takes it off every message.
      x-risk: destructive
      x-action-class: delete
      x-scopes: [https://www.googleapis.com/auth/gmail.labels]

components:
  parameters:
    id: { name: id, in: path, required: true, schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" } }
    q:
      name: q
      in: query
      description: As in Gmail's search box, such as `in:inbox is:unread from:ann@example.com after:2026/01/31`.
      schema: { type: string }
    maxResults: { name: maxResults, in: query, schema: { type: integer, minimum: 1, maximum: 500 } }
    pageToken: { name: pageToken, in: query, description: The last page's `nextPageToken`., schema: { type: string } }
  requestBodies:
    message:
      required: true
      content: { application/json: { schema: { $ref: "#/components/schemas/Message" } } }
    draft:
      required: true
      content:
        application/json:
          schema:
            type: object
            properties: { id: { type: string }, message: { $ref: "#/components/schemas/Message" } }
    label:
      required: true
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [name]
            properties: { name: { type: string, description: A slash nests it under another label. } }
    labels:
      required: true
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            minProperties: 1
            properties:
              addLabelIds: { $ref: "#/components/schemas/Added" }
              removeLabelIds: { $ref: "#/components/schemas/Removed" }
  schemas:
    Message:
      type: object
      properties: { raw: { type: string }, threadId: { type: string } }
    # Gmail empties both of these, so either would be a deletion under a lesser risk.
    Added:
      type: array
      description: Ids from list_labels, such as STARRED or UNREAD. For TRASH or SPAM, use trash_message.
      items: { type: string, not: { enum: [TRASH, SPAM] } }
    Removed:
      type: array
      description: Remove INBOX to archive, and UNREAD to mark as read.
      items: { type: string }

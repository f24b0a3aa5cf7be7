# A message has some thirty fields, so the paths select. The preset's `Prefer` header asks for text.
openapi: 3.1.0
info: { title: Outlook Mail, version: v1.0 }
paths:
  /me/messages?$select=id,conversationId,subject,from,toRecipients,receivedDateTime,bodyPreview,isRead,hasAttachments:
    get:
      operationId: search_messages
      summary: Searches every folder, and gives a preview of each message.
      description: For more, search again with `received<` the oldest date that you got.
      x-risk: read
      x-scopes: [Mail.Read]
      parameters:
        - name: $search
          in: query
          required: true
          description: In double quotes, such as `"budget from:ann@example.com received>=2026-01-31"`.
          schema: { type: string, pattern: '^".+"$' }
        - $ref: "#/components/parameters/top"
  /me/mailFolders/{folderId}/messages?$select=id,conversationId,subject,from,toRecipients,receivedDateTime,bodyPreview,isRead,hasAttachments:
    get:
      operationId: list_messages
      summary: Lists a folder's messages, newest first, with a preview of each.
      x-risk: read
      x-scopes: [Mail.Read]
      parameters:
        - $ref: "#/components/parameters/folderId"
        - name: $filter
          in: query
          description: Such as `isRead eq false`, `conversationId eq 'ID'` or `receivedDateTime ge 2026-01-31T00:00:00Z`. It may change the order.
          schema: { type: string }
        - $ref: "#/components/parameters/top"
        - $ref: "#/components/parameters/skip"
  /me/messages/{id}?$select=id,conversationId,parentFolderId,subject,from,replyTo,toRecipients,ccRecipients,bccRecipients,receivedDateTime,body,isRead,isDraft,flag,categories,hasAttachments,webLink:
    get:
      operationId: read_message
      summary: Reads a message or a draft as text.
      x-risk: read
      x-scopes: [Mail.Read]
      parameters: [$ref: "#/components/parameters/id"]
  /me/messages/{id}/attachments?$select=id,name,contentType,size,isInline:
    get:
      operationId: list_attachments
      summary: Lists the attachments of a message.
      x-risk: read
      x-scopes: [Mail.Read]
      parameters: [$ref: "#/components/parameters/id"]
  # A hook decodes the reply.
  /me/messages/{id}/attachments/{attachmentId}:
    get:
      operationId: read_attachment
      summary: Reads one attachment of a message.
      x-risk: read
      x-scopes: [Mail.Read]
      parameters:
        - $ref: "#/components/parameters/id"
        - { name: attachmentId, in: path, required: true, schema: { type: string, pattern: "^[A-Za-z0-9_=+-]+$" } }

  /me/sendMail:
    post:
      operationId: send_message
      summary: Sends a new mail.
      x-risk: write
      x-action-class: send
      x-scopes: [Mail.Send]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [message]
              properties:
                message:
                  type: object
                  additionalProperties: false
                  required: [toRecipients, subject, body]
                  properties: &mail
                    toRecipients: { $ref: "#/components/schemas/Recipients" }
                    ccRecipients: { $ref: "#/components/schemas/Recipients" }
                    bccRecipients: { $ref: "#/components/schemas/Recipients" }
                    subject: { type: string }
                    body: { $ref: "#/components/schemas/Body" }
  # No `/reply`: Microsoft says that it goes to the original's `replyTo`, and that recipients are added.
  /me/messages/{id}/forward:
    post:
      operationId: forward_message
      summary: Forwards a message with its attachments.
      x-risk: write
      x-action-class: send
      x-scopes: [Mail.Send]
      parameters: [$ref: "#/components/parameters/id"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [toRecipients]
              properties:
                toRecipients: { $ref: "#/components/schemas/Recipients" }
                comment: { type: string, description: A note to stand above it. Outlook may read it as HTML. }

  /me/messages:
    post:
      operationId: create_draft
      summary: Saves a new mail as a draft, for the user to send.
      x-risk: write
      x-action-class: minor
      x-scopes: [Mail.ReadWrite]
      requestBody: { $ref: "#/components/requestBodies/draft" }
  /me/messages/{id}/createReply:
    post:
      operationId: create_reply_draft
      summary: Saves a reply as a draft, for the user to send.
      description: Outlook may add the message's `replyTo`, or else its sender, to those you name.
      x-risk: write
      x-action-class: minor
      x-scopes: [Mail.ReadWrite]
      parameters: [$ref: "#/components/parameters/id"]
      requestBody: { $ref: "#/components/requestBodies/reply" }
  /me/messages/{id}#draft:
    patch:
      operationId: update_draft
      summary: Replaces the fields of a draft that you give.
      x-risk: destructive
      x-scopes: [Mail.ReadWrite]
      parameters: [$ref: "#/components/parameters/id"]
      requestBody: { $ref: "#/components/requestBodies/draft" }

  /me/messages/{id}:
    parameters: [$ref: "#/components/parameters/id"]
    patch:
      operationId: label_message
      summary: Sets a message's categories or flag, or marks it as read.
      x-risk: write
      x-action-class: minor
      x-scopes: [Mail.ReadWrite]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              minProperties: 1
              properties:
                isRead: { type: boolean }
                categories: { type: array, description: Names. They replace those that it has., items: { type: string } }
                flag:
                  type: object
                  additionalProperties: false
                  required: [flagStatus]
                  properties: { flagStatus: { type: string, enum: [flagged, complete, notFlagged] } }
    delete:
      operationId: delete_message
      summary: Deletes a message or a draft.
      x-risk: destructive
      x-action-class: delete
      x-scopes: [Mail.ReadWrite]
  # Not `minor`, since the folder may be one that Outlook empties.
  /me/messages/{id}/move:
    post:
      operationId: move_message
      summary: Moves a message to a folder, where it gets a new id.
      x-risk: write
      x-scopes: [Mail.ReadWrite]
      parameters: [$ref: "#/components/parameters/id"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [destinationId]
              properties:
                destinationId: { type: string, description: "A folder's id, or inbox, archive, junkemail or deleteditems." }

  /me/mailFolders/{folderId}/childFolders:
    parameters: [$ref: "#/components/parameters/folderId"]
    get:
      operationId: list_folders
      summary: Lists the folders in a folder. The top one is `msgfolderroot`.
      x-risk: read
      x-scopes: [Mail.Read]
      parameters:
        - $ref: "#/components/parameters/top"
        - $ref: "#/components/parameters/skip"
    post:
      operationId: create_folder
      summary: Creates a folder in a folder. The top one is `msgfolderroot`.
      x-risk: write
      x-action-class: minor
      x-scopes: [Mail.ReadWrite]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [displayName]
              properties: { displayName: { type: string } }

components:
  parameters:
    id: { name: id, in: path, required: true, schema: { type: string, pattern: "^[A-Za-z0-9_=+-]+$" } }
    folderId:
      name: folderId
      in: path
      required: true
      description: A folder's id, or inbox, drafts, sentitems, archive, junkemail or deleteditems.
      schema: { type: string, pattern: "^[A-Za-z0-9_=+-]+$" }
    top: { name: $top, in: query, description: How many to give., schema: { type: integer, minimum: 1, maximum: 1000 } }
    skip: { name: $skip, in: query, description: The `$skip` in the last page's `@odata.nextLink`., schema: { type: integer, minimum: 0 } }
  requestBodies:
    draft:
      required: true
      content:
        application/json:
          schema: { type: object, additionalProperties: false, minProperties: 1, properties: *mail }
    reply:
      required: true
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [message]
            properties:
              message: { type: object, additionalProperties: false, required: [toRecipients, body], properties: *mail }
  schemas:
    Body:
      type: object
      additionalProperties: false
      required: [contentType, content]
      properties: { contentType: { type: string, enum: [text, html] }, content: { type: string } }
    # No more than an approval's summary shows.
    Recipients:
      type: array
      maxItems: 100
      items:
        type: object
        additionalProperties: false
        required: [emailAddress]
        properties:
          emailAddress:
            type: object
            additionalProperties: false
            required: [address]
            properties:
              address: { type: string, description: One address without a name., maxLength: 254, pattern: '^[^\s@,;<>"]+@[^\s@,;<>"]+$' }

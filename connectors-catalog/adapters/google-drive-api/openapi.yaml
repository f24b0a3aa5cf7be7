# Drive gives few fields, and leaves out shared drives, unless it is asked. So the paths ask.
openapi: 3.1.0
info: { title: Google Drive, version: v3 }
paths:
  /drive/v3/files?supportsAllDrives=true&includeItemsFromAllDrives=true&fields=nextPageToken,incompleteSearch,files(id,name,mimeType,parents,modifiedTime,size,webViewLink,trashed):
    get:
      operationId: search_files
      summary: Finds files and folders, or lists a folder.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/drive.metadata.readonly]
      parameters:
        - name: q
          in: query
          description: >-
            Terms joined by `and`, such as `name contains 'plan'`, `fullText contains 'budget'`,
            `'FOLDER_ID' in parents`, `mimeType = 'application/vnd.google-apps.spreadsheet'` and
            `trashed = false`. Write a quote in a value as \'.
          schema: { type: string }
        - { name: orderBy, in: query, description: Such as `modifiedTime desc` or `name`. Not with `fullText`., schema: { type: string } }
        - { name: corpora, in: query, description: "`allDrives` searches every shared drive too.", schema: { type: string, enum: [user, allDrives] } }
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/pageToken"
  /drive/v3/drives:
    get:
      operationId: list_shared_drives
      summary: Lists shared drives. A drive's id is that of its top folder.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/drive.readonly]
      parameters:
        - $ref: "#/components/parameters/pageSize"
        - $ref: "#/components/parameters/pageToken"
  /drive/v3/files/{fileId}?supportsAllDrives=true&fields=id,name,mimeType,parents,modifiedTime,size,webViewLink,trashed,description,starred,shared,createdTime,owners(displayName,emailAddress):
    get:
      operationId: get_file
      summary: Gives a file's name, type, folder, owners and link.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/drive.metadata.readonly]
      parameters: [$ref: "#/components/parameters/fileId"]
  /drive/v3/files/{fileId}?supportsAllDrives=true&alt=media:
    get:
      operationId: download_file
      summary: Reads the content of a file. For Google Docs, Sheets and Slides, use export_file.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/drive.readonly]
      parameters: [$ref: "#/components/parameters/fileId"]
  /drive/v3/files/{fileId}/export:
    get:
      operationId: export_file
      summary: Reads a Google document, spreadsheet or presentation as text or PDF.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/drive.readonly]
      parameters:
        - $ref: "#/components/parameters/fileId"
        - name: mimeType
          in: query
          required: true
          description: Markdown for Docs, CSV for the first sheet of Sheets, plain text for Slides.
          schema: { type: string, enum: [text/markdown, text/csv, text/plain, application/pdf] }

  # A hook builds the two parts of each upload.
  /upload/drive/v3/files?uploadType=multipart&supportsAllDrives=true&fields=id,name,mimeType,parents,modifiedTime,size,webViewLink:
    post:
      operationId: create_file
      summary: Creates a file with content, or a Google document or spreadsheet from it.
      x-risk: write
      x-scopes: [https://www.googleapis.com/auth/drive]
      requestBody: { $ref: "#/components/requestBodies/upload" }
  /upload/drive/v3/files/{fileId}?uploadType=multipart&supportsAllDrives=true&fields=id,name,mimeType,parents,modifiedTime,size,webViewLink:
    patch:
      operationId: replace_content
      summary: Replaces all the content of a file.
      x-risk: destructive
      x-scopes: [https://www.googleapis.com/auth/drive]
      parameters: [$ref: "#/components/parameters/fileId"]
      requestBody: { $ref: "#/components/requestBodies/upload" }
  /drive/v3/files?supportsAllDrives=true&fields=id,name,mimeType,parents,modifiedTime,size,webViewLink:
    post:
      operationId: create_folder
      summary: Creates a folder.
      x-risk: write
      x-action-class: minor
      x-scopes: [https://www.googleapis.com/auth/drive]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [name, mimeType]
              properties:
                name: { type: string }
                mimeType: { type: string, enum: [application/vnd.google-apps.folder] }
                parents: { $ref: "#/components/schemas/Parents" }
  /drive/v3/files/{fileId}/copy?supportsAllDrives=true&fields=id,name,mimeType,parents,modifiedTime,size,webViewLink:
    post:
      operationId: copy_file
      summary: Copies a file.
      x-risk: write
      x-scopes: [https://www.googleapis.com/auth/drive]
      parameters: [$ref: "#/components/parameters/fileId"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [name]
              properties: { name: { type: string }, parents: { $ref: "#/components/schemas/Parents" } }
  /drive/v3/files/{fileId}?supportsAllDrives=true&fields=id,name,mimeType,parents,modifiedTime,size,webViewLink,description,starred:
    patch:
      operationId: update_file
      summary: Renames, describes or stars a file or folder.
      x-risk: write
      x-action-class: minor
      x-scopes: [https://www.googleapis.com/auth/drive]
      parameters: [$ref: "#/components/parameters/fileId"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              minProperties: 1
              properties: { name: { type: string }, description: { type: string }, starred: { type: boolean } }
  /drive/v3/files/{fileId}?supportsAllDrives=true&fields=id,name,parents:
    patch:
      operationId: move_file
      summary: Moves a file or folder. Whoever can open the new folder can then open it.
      x-risk: write
      x-scopes: [https://www.googleapis.com/auth/drive]
      parameters:
        - $ref: "#/components/parameters/fileId"
        - { name: addParents, in: query, required: true, description: The id of the new folder., schema: { type: string } }
        - { name: removeParents, in: query, required: true, description: The id of its present folder., schema: { type: string } }
  /drive/v3/files/{fileId}?supportsAllDrives=true&fields=id,name,trashed#trash:
    patch:
      operationId: trash_file
      summary: Moves a file or folder to the trash, which Drive empties after 30 days.
      x-risk: destructive
      x-action-class: delete
      x-scopes: [https://www.googleapis.com/auth/drive]
      parameters: [$ref: "#/components/parameters/fileId"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [trashed]
              properties: { trashed: { type: boolean, enum: [true] } }
  /drive/v3/files/{fileId}?supportsAllDrives=true&fields=id,name,trashed#restore:
    patch:
      operationId: restore_file
      summary: Takes a file or folder out of the trash.
      x-risk: write
      x-action-class: minor
      x-scopes: [https://www.googleapis.com/auth/drive]
      parameters: [$ref: "#/components/parameters/fileId"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [trashed]
              properties: { trashed: { type: boolean, enum: [false] } }

  /drive/v3/files/{fileId}/permissions?supportsAllDrives=true&fields=nextPageToken,permissions(id,type,role,emailAddress,domain,displayName):
    get:
      operationId: list_permissions
      summary: Lists who can open a file or folder.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/drive.metadata.readonly]
      parameters:
        - $ref: "#/components/parameters/fileId"
        - $ref: "#/components/parameters/pageToken"
  /drive/v3/files/{fileId}/permissions?supportsAllDrives=true#share:
    post:
      operationId: share_file
      summary: Shares a file or folder with a person or a group.
      x-risk: write
      x-action-class: send
      x-scopes: [https://www.googleapis.com/auth/drive]
      parameters:
        - $ref: "#/components/parameters/fileId"
        - { name: sendNotificationEmail, in: query, description: True if left out., schema: { type: boolean } }
        - { name: emailMessage, in: query, description: A note for that mail., schema: { type: string } }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [type, role, emailAddress]
              properties:
                type: { type: string, enum: [user, group] }
                role: { type: string, enum: [reader, commenter, writer] }
                emailAddress: { type: string }
  /drive/v3/files/{fileId}/permissions?supportsAllDrives=true#publish:
    post:
      operationId: publish_file
      summary: Opens a file or folder to anyone who has its link, or to a whole domain.
      x-risk: write
      x-action-class: publish
      x-scopes: [https://www.googleapis.com/auth/drive]
      parameters: [$ref: "#/components/parameters/fileId"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [type, role]
              properties:
                type: { type: string, enum: [anyone, domain] }
                role: { type: string, enum: [reader, commenter, writer] }
                domain: { type: string, description: Needed for the type `domain`. }
  /drive/v3/files/{fileId}/permissions/{permissionId}?supportsAllDrives=true:
    delete:
      operationId: unshare_file
      summary: Takes away one of a file's permissions.
      x-risk: destructive
      x-action-class: delete
      x-scopes: [https://www.googleapis.com/auth/drive]
      parameters:
        - $ref: "#/components/parameters/fileId"
        - { name: permissionId, in: path, required: true, schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" } }

components:
  parameters:
    fileId: { name: fileId, in: path, required: true, description: The id and not the URL., schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" } }
    pageSize: { name: pageSize, in: query, schema: { type: integer, minimum: 1, maximum: 100 } }
    pageToken: { name: pageToken, in: query, description: The last page's `nextPageToken`., schema: { type: string } }
  requestBodies:
    upload:
      required: true
      content:
        multipart/related:
          schema:
            type: object
            properties:
              metadata:
                type: object
                properties:
                  name: { type: string }
                  mimeType: { type: string }
                  parents: { $ref: "#/components/schemas/Parents" }
              media: { type: string, format: binary }
  schemas:
    Parents: { type: array, maxItems: 1, description: The id of the folder to put it in., items: { type: string } }

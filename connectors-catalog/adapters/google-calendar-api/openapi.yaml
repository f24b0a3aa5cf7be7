openapi: 3.1.0
info: { title: Google Calendar, version: v3 }
paths:
  /users/me/calendarList?fields=nextPageToken,items(id,summary,description,primary,accessRole,timeZone):
    get:
      operationId: list_calendars
      summary: Lists the user's calendars, with their time zones.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/calendar.calendarlist.readonly]
      parameters: [$ref: "#/components/parameters/pageToken"]
  /freeBusy:
    post:
      operationId: find_busy_times
      summary: Gives the times at which people or calendars are busy.
      description: A calendar that comes back with `errors` is unknown, and may not be free.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/calendar.events.freebusy]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [timeMin, timeMax, items]
              properties:
                timeMin: { $ref: "#/components/schemas/Instant" }
                timeMax: { $ref: "#/components/schemas/Instant" }
                timeZone: { type: string, description: For the reply. UTC if left out. }
                items:
                  type: array
                  minItems: 1
                  maxItems: 50
                  items:
                    type: object
                    additionalProperties: false
                    required: [id]
                    properties: { id: { type: string, description: "An email address, a calendar's id, or `primary`." } }

  /calendars/{calendarId}/events?singleEvents=true&orderBy=startTime&fields=nextPageToken,timeZone,items(id,summary,location,start,end,status,recurringEventId,hangoutLink,organizer(email),attendees(email,responseStatus)):
    get:
      operationId: list_events
      summary: Lists or searches events in order of time, with each repeat on its own.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/calendar.events.readonly]
      parameters:
        - $ref: "#/components/parameters/calendarId"
        - { name: timeMin, in: query, required: true, schema: { $ref: "#/components/schemas/Instant" } }
        - { name: timeMax, in: query, schema: { $ref: "#/components/schemas/Instant" } }
        - { name: q, in: query, description: "Words in the title, description, place or guests.", schema: { type: string } }
        - { name: maxResults, in: query, schema: { type: integer, minimum: 1, maximum: 2500 } }
        - $ref: "#/components/parameters/pageToken"
  /calendars/{calendarId}/events?conferenceDataVersion=1:
    post:
      operationId: create_event
      summary: Creates an event, and invites its guests.
      x-risk: write
      x-action-class: send
      x-scopes: [https://www.googleapis.com/auth/calendar.events]
      parameters:
        - $ref: "#/components/parameters/calendarId"
        - $ref: "#/components/parameters/sendUpdates"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [summary, start, end]
              properties:
                summary: { type: string, description: The title. }
                description: { type: string, description: May hold HTML. }
                location: { type: string }
                start: { $ref: "#/components/schemas/Time" }
                end: { $ref: "#/components/schemas/Time" }
                attendees: { $ref: "#/components/schemas/Guests" }
                recurrence: { $ref: "#/components/schemas/Recurrence" }
                conferenceData:
                  type: object
                  description: Adds a Google Meet link.
                  additionalProperties: false
                  required: [createRequest]
                  properties:
                    createRequest:
                      type: object
                      additionalProperties: false
                      required: [requestId]
                      properties: { requestId: { type: string, description: Any text that is new for each event. } }
  /calendars/{calendarId}/events/{eventId}:
    parameters:
      - $ref: "#/components/parameters/calendarId"
      - $ref: "#/components/parameters/eventId"
    get:
      operationId: get_event
      summary: Reads an event in full.
      x-risk: read
      x-scopes: [https://www.googleapis.com/auth/calendar.events.readonly]
    patch:
      operationId: update_event
      summary: Changes the fields that you give.
      description: A list replaces the old one, so give every guest who stays. To change a whole series, use its `recurringEventId`.
      x-risk: write
      x-action-class: send
      x-scopes: [https://www.googleapis.com/auth/calendar.events]
      parameters: [$ref: "#/components/parameters/sendUpdates"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              minProperties: 1
              properties:
                summary: { type: string, description: The title. }
                description: { type: string, description: May hold HTML. }
                location: { type: string }
                start: { $ref: "#/components/schemas/Time" }
                end: { $ref: "#/components/schemas/Time" }
                attendees: { $ref: "#/components/schemas/Guests" }
                recurrence: { $ref: "#/components/schemas/Recurrence" }
    delete:
      operationId: delete_event
      summary: Deletes an event, or a whole series by its `recurringEventId`.
      x-risk: destructive
      x-action-class: delete
      x-scopes: [https://www.googleapis.com/auth/calendar.events]
      parameters: [$ref: "#/components/parameters/sendUpdates"]
  /calendars/{calendarId}/events/{eventId}#answer:
    patch:
      operationId: answer_invitation
      summary: Accepts or declines an invitation.
      x-risk: write
      x-action-class: send
      x-scopes: [https://www.googleapis.com/auth/calendar.events]
      parameters:
        - $ref: "#/components/parameters/calendarId"
        - $ref: "#/components/parameters/eventId"
        - $ref: "#/components/parameters/sendUpdates"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [attendeesOmitted, attendees]
              properties:
                attendeesOmitted: { type: boolean, enum: [true], description: Keeps the other guests. }
                attendees:
                  type: array
                  minItems: 1
                  maxItems: 1
                  items:
                    type: object
                    additionalProperties: false
                    required: [email, responseStatus]
                    properties:
                      email: { type: string, description: The user's own address. }
                      responseStatus: { type: string, enum: [accepted, tentative, declined] }
                      comment: { type: string }
  /calendars/{calendarId}/events/{eventId}/move:
    post:
      operationId: move_event
      summary: Moves an event to another calendar, which becomes its organiser.
      x-risk: write
      x-action-class: send
      x-scopes: [https://www.googleapis.com/auth/calendar.events]
      parameters:
        - $ref: "#/components/parameters/calendarId"
        - $ref: "#/components/parameters/eventId"
        - { name: destination, in: query, required: true, description: The other calendar's id., schema: { type: string } }
        - $ref: "#/components/parameters/sendUpdates"

components:
  parameters:
    calendarId: { name: calendarId, in: path, required: true, description: "`primary`, or an id from list_calendars.", schema: { type: string, pattern: "^[^/]+$" } }
    eventId: { name: eventId, in: path, required: true, schema: { type: string, pattern: "^[A-Za-z0-9_-]+$" } }
    pageToken: { name: pageToken, in: query, description: The last page's `nextPageToken`., schema: { type: string } }
    # Required, because Google otherwise tells nobody.
    sendUpdates:
      name: sendUpdates
      in: query
      required: true
      description: Which guests get a mail about it. Use `all` unless you were told otherwise.
      schema: { type: string, enum: [all, externalOnly, none] }
  schemas:
    Instant:
      type: string
      description: A time with its offset, such as 2026-03-01T09:00:00+01:00.
      pattern: "T.+(Z|[+-][0-9]{2}:[0-9]{2})$"
    Time:
      type: object
      description: Give `dateTime`, or `date` for whole days. To change from one to the other, make the old one null.
      additionalProperties: false
      properties:
        dateTime: { type: [string, "null"], description: Such as 2026-03-01T09:00:00. It needs an offset or a `timeZone`. }
        date: { type: [string, "null"], description: Such as 2026-03-01. The end is the day after the last. }
        timeZone: { type: string, description: Such as Europe/Paris. An event that repeats needs it. }
    # No more than an approval's summary shows.
    Guests:
      type: array
      maxItems: 100
      items:
        type: object
        additionalProperties: false
        required: [email]
        properties:
          email: { type: string, maxLength: 254 }
          optional: { type: boolean }
          responseStatus: { type: string, description: Only to keep the answer that a guest gave., enum: [needsAction, accepted, tentative, declined] }
    Recurrence:
      type: array
      description: Lines such as RRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=10.
      items: { type: string }

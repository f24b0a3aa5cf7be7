google-calendar-api:
  name: Google Calendar API
  description: Find free time, and read and change events in Google Calendar.
  category: calendar
  capabilities: [calendars, events, free time, invitations]
  service: google-calendar
  docs_url: https://developers.google.com/workspace/calendar/api/v3/reference
  setup: >-
    Enable the Google Calendar API in a Google Cloud project, and create an OAuth client there.
    A change to an event reaches its guests, so those tools have the class `send`.
  source: { openapi: { base_url: "https://www.googleapis.com/calendar/v3" } }
  auth: { provider: google, needs_client: true }

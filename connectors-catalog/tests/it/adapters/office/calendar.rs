use serde_json::json;

use super::Wire;

const MONDAY: &str = "2026-03-02T09:00:00+01:00";

#[tokio::test]
async fn every_tool_makes_its_request() {
    let (calendar, told) = (json!({"calendarId": "primary"}), json!({"sendUpdates": "all"}));
    let path = json!({"calendarId": "primary", "eventId": "e1_20260302T080000Z"});
    let event = json!({
        "summary": "Déjeuner",
        "start": {"dateTime": MONDAY, "timeZone": "Europe/Paris"},
        "end": {"dateTime": "2026-03-02T10:00:00", "timeZone": "Europe/Paris"},
        "attendees": [{"email": "ann@example.com"}],
        "recurrence": ["RRULE:FREQ=WEEKLY"],
        "conferenceData": {"createRequest": {"requestId": "r1"}},
    });
    let whole_day = json!({"start": {"date": "2026-03-02", "dateTime": null}});
    let guest = json!({"email": "me@example.com", "responseStatus": "accepted"});
    let busy = json!({"timeMin": MONDAY, "timeMax": MONDAY, "items": [{"id": "primary"}]});
    let holidays = json!({"calendarId": "en.usa#holiday@group.v.calendar.google.com"});
    #[rustfmt::skip]
    let cases = [
        ("list_calendars", json!({"query": {"pageToken": "p2"}}), "GET /users/me/calendarList pageToken=p2"),
        ("find_busy_times", json!({"body": busy}), "POST /freeBusy"),
        ("list_events", json!({"path": holidays, "query": {"timeMin": MONDAY, "pageToken": "p2"}}),
            "GET /calendars/en.usa%23holiday%40group.v.calendar.google.com/events singleEvents=true&orderBy=startTime&timeMin=2026-03-02T09:00:00+01:00&pageToken=p2"),
        ("create_event", json!({"path": calendar, "query": told, "body": event}),
            "POST /calendars/primary/events conferenceDataVersion=1&sendUpdates=all"),
        ("get_event", json!({"path": path}), "GET /calendars/primary/events/e1_20260302T080000Z"),
        ("update_event", json!({"path": path, "query": told, "body": whole_day}),
            "PATCH /calendars/primary/events/e1_20260302T080000Z sendUpdates=all"),
        ("answer_invitation", json!({"path": path, "query": told, "body": {"attendeesOmitted": true, "attendees": [guest]}}),
            "PATCH /calendars/primary/events/e1_20260302T080000Z sendUpdates=all"),
        ("move_event", json!({"path": path, "query": {"destination": "c2", "sendUpdates": "none"}}),
            "POST /calendars/primary/events/e1_20260302T080000Z/move destination=c2&sendUpdates=none"),
        ("delete_event", json!({"path": path, "query": told}),
            "DELETE /calendars/primary/events/e1_20260302T080000Z sendUpdates=all"),
    ];
    let wire = Wire::of("google-calendar-api").await;
    wire.assert_all("https://www.googleapis.com/calendar/v3", &[], &cases).await;

    let cancelled = json!({"path": path, "query": told, "body": {"status": "cancelled"}});
    wire.assert_refuses("update_event", cancelled, "status").await;
    let alone = json!({"path": path, "query": told, "body": {"attendees": [guest]}});
    wire.assert_refuses("answer_invitation", alone, "attendeesOmitted").await;
    let local = json!({"path": calendar, "query": {"timeMin": "2026-03-02T09:00:00"}});
    wire.assert_refuses("list_events", local, "timeMin").await;
}

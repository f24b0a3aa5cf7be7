//! Redirects, which we follow ourselves.

use super::server::{Seen, ok, redirect, reply};
use super::*;

const STATUSES: [u16; 5] = [301, 302, 303, 307, 308];

/// Redirects `/307` to `location` with that status, and so on.
async fn redirecting_to(location: String) -> Server {
    Server::start(move |seen| match seen.line().split(['/', '?']).nth(1).unwrap().parse() {
        Ok(status) => redirect(status, &location),
        Err(_) => ok(seen),
    })
    .await
}

#[tokio::test]
async fn no_redirect_reaches_b() {
    let b = Server::start(ok).await;
    let a = redirecting_to(b.url("/")).await;
    let http = client(&allowing(&a));
    for status in STATUSES {
        let url = a.url(&format!("/{status}"));
        let error = refusal(http.send(order(&url)).await, "may not leave the origin");
        assert_eq!(error.never_ran(), status >= 307, "{status}");
        refusal(http.download(&url.parse().unwrap()).await, "loopback address");
    }
    assert_eq!((a.seen().len(), b.accepted()), (10, 0));
}

#[tokio::test]
async fn only_a_download_crosses_to_another_allowed_origin_and_it_carries_nothing() {
    let other = Server::start(ok).await;
    let a = redirecting_to(other.url("/file")).await;
    let account = fixed(&Auth::header("X-Key", CANARY), &[&a.url("/"), &other.url("/")]);
    let http = operator(&allowing(&a).allow(other.address), account);
    for status in STATUSES {
        refusal(http.send(order(&a.url(&format!("/{status}")))).await, "may not leave the origin");
    }
    assert_eq!(other.accepted(), 0);

    for status in STATUSES {
        let response =
            http.download(&a.url(&format!("/{status}?signed=1")).parse().unwrap()).await.unwrap();
        assert_eq!(response.url().as_str(), other.url("/file"));
        let seen = other.seen().pop().unwrap();
        assert_eq!(
            (seen.line(), seen.header("x-key"), seen.header("referer"), &*seen.body),
            ("GET /file", None, None, "")
        );
    }
}

#[tokio::test]
async fn within_the_origin_the_status_decides_the_method() {
    let a = redirecting_to("/next".into()).await;
    let http = operator(&allowing(&a), fixed(&Auth::header("X-Key", CANARY), &[&a.url("/")]));
    for status in STATUSES {
        assert_eq!(text(http.send(order(&a.url(&format!("/{status}")))).await).await, "ok");
        let seen = a.seen().pop().unwrap();
        let expected = if status >= 307 {
            ("POST /next", Some("text/plain"), "one order")
        } else {
            ("GET /next", None, "")
        };
        assert_eq!((seen.line(), seen.header("content-type"), &*seen.body), expected);
        assert_eq!((seen.header("x-key"), seen.header("referer")), (Some(CANARY), None));
    }
}

#[tokio::test]
async fn a_credential_does_not_follow_a_redirect_out_of_its_prefix() {
    let a = Server::start(|seen| match seen.line().strip_prefix("GET /v1/") {
        Some(rest) => redirect(307, &format!("/v10/{rest}")),
        None => ok(seen),
    })
    .await;
    for auth in [Auth::bearer(CANARY), Auth::query("key", CANARY)] {
        let http = operator(&allowing(&a), fixed(&auth, &[&a.url("/v1")]));
        let response = get(&http, &a.url("/v1/x?page=2")).await.unwrap();
        assert_eq!(response.url().as_str(), a.url("/v10/x?page=2"));
    }
    let had_key: Vec<_> = a.seen().iter().map(|seen| seen.head.contains("canary")).collect();
    assert_eq!(had_key, [true, false, true, false]);
}

#[tokio::test]
async fn five_redirects_are_followed_and_no_more() {
    let countdown =
        |seen: &Seen| match seen.line().strip_prefix("GET /").unwrap().parse::<u8>().unwrap() {
            0 => ok(seen),
            left => redirect(302, &format!("/{}", left - 1)),
        };
    let a = Server::start(countdown).await;
    let http = client(&allowing(&a));
    assert_eq!(text(get(&http, &a.url("/5")).await).await, "ok");
    refusal(get(&http, &a.url("/6")).await, "at most 5");
}

#[tokio::test]
async fn an_exchange_has_no_credential_and_follows_no_redirect() {
    let a = redirecting_to("/next".into()).await;
    let http = operator(&allowing(&a), fixed(&Auth::bearer(CANARY), &[&a.url("/")]));
    assert_eq!(text(http.exchange(order(&a.url("/token"))).await).await, "ok");
    refusal(http.exchange(order(&a.url("/307"))).await, "may not be redirected");
    assert_eq!(a.lines(), ["POST /token", "POST /307"]);
    assert!(a.seen().iter().all(|seen| seen.header("authorization").is_none()));
}

#[tokio::test]
async fn a_refusal_after_a_303_does_not_say_that_nothing_ran() {
    let a = Server::start(|seen| {
        if seen.line() == "POST /" { redirect(303, "/receipt") } else { reply(429, &[], "") }
    })
    .await;
    let response = client(&allowing(&a)).send(order(&a.url("/"))).await.unwrap();
    let error = response.into_error().await;
    assert_eq!((error.kind(), error.never_ran()), (ErrorKind::RateLimited, false));
}

#[tokio::test]
async fn a_broken_redirect_is_reported() {
    let a = Server::start(|seen| {
        if seen.line() == "GET /none" { reply(302, &[], "") } else { redirect(302, "http://[") }
    })
    .await;
    let http = client(&allowing(&a));
    assert_eq!(get(&http, &a.url("/none")).await.unwrap().status(), 302);
    failure(get(&http, &a.url("/bad")).await, ErrorKind::Upstream, "invalid URL");
}

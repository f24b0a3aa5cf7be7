//! The guard for drivers, and their connection strings. Nothing here dials.

use proptest::prelude::*;

use super::Answers;
use crate::ErrorKind;
use crate::net::{DatabaseUrl, Endpoint, Net, Network, Owner, Sockets};

#[tokio::test]
async fn an_endpoint_is_judged_by_its_name_its_addresses_and_its_owner() {
    let network = Network::default().allow("127.0.0.1:5432").allow("db.internal:5432");
    let judge = async |host: &str, answer: &[&str], owner| {
        let net = Net::new(&network, Some(Answers::of(&[answer])), None).unwrap();
        let found = Sockets { net, owner }.resolve(&Endpoint::new(host, 5432).unwrap()).await;
        found.map(|it| it.is_excepted).map_err(|error| error.kind())
    };
    let (name, blocked) = ("db.example.com", Err(ErrorKind::Blocked));
    assert_eq!(judge(name, &["127.0.0.1"], Owner::Operator).await, Ok(true));
    assert_eq!(judge("DB.internal", &["127.0.0.2"], Owner::Operator).await, Ok(true));
    assert_eq!(judge(name, &["127.0.0.1"], Owner::Tenant).await, blocked);
    assert_eq!(judge(name, &["127.0.0.1", "127.0.0.2"], Owner::Operator).await, blocked);
    assert_eq!(judge("::1", &["127.0.0.1"], Owner::Operator).await, blocked);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn an_encoded_password_comes_back(password in "[^\0]{1,20}") {
        let encoded = percent_encoding::utf8_percent_encode(&password, percent_encoding::NON_ALPHANUMERIC);
        let url = DatabaseUrl::parse(&format!("db://me:{encoded}@[::1]:9/app?a=b@c")).unwrap();
        let read = url.password.unwrap();
        prop_assert_eq!(read.expose(), password);
        prop_assert_eq!(url.hosts, [("::1".to_owned(), Some(9))]);
    }

    #[test]
    fn a_bare_password_comes_back_or_is_refused(password in "[a@/?#:=&,]{1,8}") {
        // Where it reads as a URL with a host and a query of its own, there is no telling.
        prop_assume!(!password.split_once('?').is_some_and(|(_, rest)| rest.contains('=')));
        if let Ok(url) = DatabaseUrl::parse(&format!("db://me:{password}@host/app")) {
            let read = url.password.unwrap();
            prop_assert_eq!(read.expose(), password);
        }
    }
}

#[cfg(feature = "postgres")]
mod postgres {
    use crate::ErrorKind;
    use crate::net::postgres::{Target, TlsMode};

    #[test]
    fn a_remote_server_is_verified_unless_the_string_says_otherwise() {
        let verified = TlsMode::VerifyName;
        for (end, expected) in [
            ("db.example/app", verified),
            ("db.example/app?sslmode=require&channel_binding=require", verified),
            ("db.example:6543/app?pgbouncer=true&supa=base-pooler.x&schema=public", verified),
            ("db.example/app?sslmode=verify-full&sslrootcert=system", verified),
            ("db.example/app?ssl=true&options=--cluster%3Done", verified),
            ("db.example/app?sslmode=verify-ca", verified),
            ("localhost,db.example/app", verified),
            ("localhost/app?hostaddr=192.0.2.1", verified),
            ("localhost/app?sslrootcert=ca.pem", verified),
            ("db.example/app?sslmode=verify-ca&sslrootcert=a", TlsMode::VerifyIssuer),
            ("db.example/app?sslmode=no-verify", TlsMode::NoVerify),
            ("db.example/app?sslmode=disable", TlsMode::Disable),
            ("[::1]:5433/app", TlsMode::Prefer),
            ("localhost", TlsMode::Prefer),
        ] {
            let target = Target::parse(&format!("postgresql://me:p?%40/'w@{end}\n")).unwrap();
            assert_eq!(target.tls.mode, expected, "{end}");
            assert!(target.keywords.expose().contains(r"password='p?@/\'w'"), "{end}");
        }
    }

    #[test]
    fn a_refusal_says_why_and_never_shows_the_password() {
        for (text, reason) in [
            ("mysql://me:canary@db/app", "postgres://USER"),
            ("host=db password='canary", "quote"),
            ("host=db password=a canary", "postgres://USER"),
            ("postgres://me:a@b?canary@db/app", "%3F"),
            ("postgres://me:%ffcanary@db/app", "%25"),
            ("postgres://me:canary@/app", "no host"),
            ("postgres://me:canary/app", "port"),
            ("postgres://me:canary@db/app?sslmode=yes", "verify-full"),
            ("postgres://me:canary@db/app?connection_limit=0", "connection_limit"),
            ("postgres://me:canary@db/app?host%3Dother%20user=me", "name of a parameter"),
        ] {
            let error = Target::parse(text).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Config);
            assert!(error.message().contains(reason), "{error}");
            assert!(!error.message().contains("canary"), "{error}");
        }
    }
}

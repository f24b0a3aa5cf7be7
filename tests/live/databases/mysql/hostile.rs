//! A stand-in for a tenant's server that misbehaves.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use super::connecting::connect;
use super::*;
use crate::support::eventually;

const OK: &[u8] = b"\0\0\0\x02\0\0\0";

/// Greets, and answers each packet with the next reply. Gives the client's error, and all that it sent.
async fn converse(replies: Vec<Vec<u8>>) -> (connectors::Error, Vec<u8>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, (sender, heard)) = (listener.local_addr().unwrap(), mpsc::channel());
    std::thread::spawn(move || {
        let (mut stream, mut all) = (listener.accept().unwrap().0, Vec::new());
        drop(listener);
        let greeting = [
            b"\x0a9.0.0\0\x01\0\0\0abcdefgh\0\x81\x82\x2d\x02\0\x08\0\x15".as_slice(),
            &[0; 10],
            b"ijklmnopqrst\0caching_sha2_password\0",
        ];
        let mut header = [0, 0, 0, u8::MAX];
        for reply in [greeting.concat()].into_iter().chain(replies) {
            let length = u32::try_from(reply.len()).unwrap().to_le_bytes();
            stream
                .write_all(&[&length[..3], &[header[3].wrapping_add(1)], &reply].concat())
                .unwrap();
            if stream.read_exact(&mut header).is_err() {
                break;
            }
            let length = u64::from(u16::from_le_bytes([header[0], header[1]]));
            (&stream).take(length).read_to_end(&mut all).unwrap();
        }
        sender.send(all).unwrap();
    });
    let network = Network::default().allow(address);
    let error =
        connect(format!("mysql://ann:secret@{address}?ssl=false"), network).await.unwrap_err();
    (error, eventually("the stand-in", || heard.try_recv().ok()).await)
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_server_that_asks_for_a_file_gets_none() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "canary").unwrap();
    let request = [b"\xfb", file.path().as_os_str().as_encoded_bytes()].concat();
    let (_, heard) = converse(vec![OK.to_vec(), request]).await;
    let heard = String::from_utf8_lossy(&heard);
    assert!(heard.contains("VERSION()") && !heard.contains("canary"), "{heard}");
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_key_that_the_driver_panics_on_is_an_error() {
    let (error, heard) = converse(vec![b"\x01\x04".to_vec(), b"\x01no key".to_vec()]).await;
    assert_eq!((error.kind(), heard.last()), (ErrorKind::Unavailable, Some(&2)), "{error}");
}

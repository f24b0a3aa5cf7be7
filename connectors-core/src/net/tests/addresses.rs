//! The classifier, which dials nothing.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use proptest::prelude::*;

use crate::net::{AddressClass, classify};

/// The public address before a denied range, its first and last, and the public one after.
/// A dash stands where the neighbour is denied too.
const EDGES: &str = "
    -                0.0.0.0        0.255.255.255    1.0.0.0
    9.255.255.255    10.0.0.0       10.255.255.255   11.0.0.0
    100.63.255.255   100.64.0.0     100.127.255.255  100.128.0.0
    126.255.255.255  127.0.0.0      127.255.255.255  128.0.0.0
    168.63.129.15    168.63.129.16  168.63.129.16    168.63.129.17
    169.253.255.255  169.254.0.0    169.254.255.255  169.255.0.0
    172.15.255.255   172.16.0.0     172.31.255.255   172.32.0.0
    191.255.255.255  192.0.0.0      192.0.0.255      192.0.1.0
    192.0.1.255      192.0.2.0      192.0.2.255      192.0.3.0
    192.88.98.255    192.88.99.0    192.88.99.255    192.88.100.0
    192.167.255.255  192.168.0.0    192.168.255.255  192.169.0.0
    198.17.255.255   198.18.0.0     198.19.255.255   198.20.0.0
    198.51.99.255    198.51.100.0   198.51.100.255   198.51.101.0
    203.0.112.255    203.0.113.0    203.0.113.255    203.0.114.0
    223.255.255.255  224.0.0.0      239.255.255.255  -
    -                240.0.0.0      255.255.255.255  -
    -                                        ::          1fff:ffff:ffff:ffff:ffff:ffff:ffff:ffff  2000::
    2000:ffff:ffff:ffff:ffff:ffff:ffff:ffff  2001::      2001:1ff:ffff:ffff:ffff:ffff:ffff:ffff   2001:200::
    2001:db7:ffff:ffff:ffff:ffff:ffff:ffff   2001:db8::  2001:db8:ffff:ffff:ffff:ffff:ffff:ffff   2001:db9::
    2001:ffff:ffff:ffff:ffff:ffff:ffff:ffff  2002::      2002:ffff:ffff:ffff:ffff:ffff:ffff:ffff  2003::
    3ffe:ffff:ffff:ffff:ffff:ffff:ffff:ffff  3fff::      3fff:fff:ffff:ffff:ffff:ffff:ffff:ffff   3fff:1000::
    3fff:ffff:ffff:ffff:ffff:ffff:ffff:ffff  4000::      ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff  -";

fn assert_wrapping_allows_nothing(address: Ipv4Addr) {
    let bits = u128::from(address.to_bits());
    let class = |bits| classify(Ipv6Addr::from_bits(bits).into());
    let (mapped, nat64) = (0xffff << 32 | bits, 0x64_ff9b << 96 | bits);
    assert_eq!([class(mapped), class(nat64)], [classify(address.into()); 2], "{address}");

    let (compatible, six_to_four, teredo) =
        (bits, 0x2002 << 112 | bits << 80, 0x2001 << 112 | bits);
    for tunnel in [compatible, six_to_four, teredo, nat64 | 1 << 80] {
        assert_ne!(class(tunnel), AddressClass::Public, "{address}");
    }
}

#[test]
fn each_denied_range_ends_where_it_should() {
    let cells = EDGES.split_whitespace().zip([true, false, false, true].into_iter().cycle());
    for (text, is_public) in cells.filter(|(text, _)| *text != "-") {
        let address = text.parse().unwrap();
        assert_eq!(classify(address) == AddressClass::Public, is_public, "{address}");
        if let IpAddr::V4(address) = address {
            assert_wrapping_allows_nothing(address);
        }
    }
}

#[test]
fn a_class_says_why() {
    for (address, class) in [
        ("::1", "loopback"),
        ("fd00::1", "private"),
        ("fe80::1", "link-local"),
        ("ff02::1", "reserved"),
    ] {
        assert_eq!(classify(address.parse().unwrap()).to_string(), class);
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn wrapping_never_makes_an_address_public(bits: u32) {
        assert_wrapping_allows_nothing(bits.into());
    }
}

//! Which addresses are public.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::{Ipv4Net, Ipv6Net};

/// What an address is for. Only a [`Public`](Self::Public) one is dialled without an exception.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressClass {
    /// Unicast, on the public internet.
    Public,
    /// This machine.
    Loopback,
    /// A private or carrier network.
    Private,
    /// The local link, and the services that a cloud offers to its machines.
    LinkLocal,
    /// Multicast, documentation, tunnels, and all else that is set aside.
    Reserved,
}

use AddressClass::{LinkLocal, Loopback, Private, Public, Reserved};

const fn v4([a, b, c, d]: [u8; 4], prefix: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, d), prefix)
}

const fn v6(first: u16, second: u16, prefix: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(first, second, 0, 0, 0, 0, 0, 0), prefix)
}

/// What is not listed is public.
const V4: [(Ipv4Net, AddressClass); 16] = [
    (v4([0, 0, 0, 0], 8), Reserved),
    (v4([10, 0, 0, 0], 8), Private),
    (v4([100, 64, 0, 0], 10), Private),
    (v4([127, 0, 0, 0], 8), Loopback),
    (v4([168, 63, 129, 16], 32), LinkLocal), // Azure's host
    (v4([169, 254, 0, 0], 16), LinkLocal),
    (v4([172, 16, 0, 0], 12), Private),
    (v4([192, 0, 0, 0], 24), Reserved),
    (v4([192, 0, 2, 0], 24), Reserved),
    (v4([192, 88, 99, 0], 24), Reserved),
    (v4([192, 168, 0, 0], 16), Private),
    (v4([198, 18, 0, 0], 15), Reserved),
    (v4([198, 51, 100, 0], 24), Reserved),
    (v4([203, 0, 113, 0], 24), Reserved),
    (v4([224, 0, 0, 0], 4), Reserved),
    (v4([240, 0, 0, 0], 4), Reserved),
];

/// The first match counts, and what is not listed is reserved.
const V6: [(Ipv6Net, AddressClass); 8] = [
    (Ipv6Net::new_assert(Ipv6Addr::LOCALHOST, 128), Loopback),
    (v6(0xfc00, 0, 7), Private),
    (v6(0xfe80, 0, 10), LinkLocal),
    (v6(0x2001, 0, 23), Reserved),
    (v6(0x2001, 0xdb8, 32), Reserved),
    (v6(0x2002, 0, 16), Reserved),
    (v6(0x3fff, 0, 20), Reserved),
    (v6(0x2000, 0, 3), Public),
];

const NAT64: Ipv6Net = v6(0x64, 0xff9b, 96);

/// What `address` is for. An IPv4 address inside an IPv6 one (mapped, or NAT64) is judged as itself.
///
/// ```
/// use connectors_core::net::{AddressClass, classify};
///
/// assert_eq!(classify("::ffff:10.0.0.1".parse()?), AddressClass::Private);
/// # Ok::<(), std::net::AddrParseError>(())
/// ```
pub fn classify(address: IpAddr) -> AddressClass {
    match address.to_canonical() {
        IpAddr::V4(address) => {
            V4.iter().find(|(net, _)| net.contains(&address)).map_or(Public, |(_, class)| *class)
        }
        IpAddr::V6(address) if NAT64.contains(&address) => {
            let [.., a, b, c, d] = address.octets();
            classify([a, b, c, d].into())
        }
        IpAddr::V6(address) => {
            V6.iter().find(|(net, _)| net.contains(&address)).map_or(Reserved, |(_, class)| *class)
        }
    }
}

impl fmt::Display for AddressClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Public => "public",
            Loopback => "loopback",
            Private => "private",
            LinkLocal => "link-local",
            Reserved => "reserved",
        })
    }
}

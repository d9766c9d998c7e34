//! `os.networkInterfaces`. Tools ask it whether the machine is offline.

use std::ffi::CStr;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::support::*;

enum Address {
    /// With its scope, if it is IPv6.
    Internet(IpAddr, u32),
    Hardware([u8; 6]),
    Other,
}

struct Entry {
    name: String,
    flags: i32,
    address: Address,
    mask: Address,
}

/// # Safety
/// The pointer is null, or to a socket address of the type that its family says.
unsafe fn address_at(pointer: *const libc::sockaddr) -> Address {
    // SAFETY: the caller's promise.
    unsafe {
        match pointer.as_ref().map(|address| i32::from(address.sa_family)) {
            Some(libc::AF_INET) => {
                let bits = pointer.cast::<libc::sockaddr_in>().read_unaligned().sin_addr.s_addr;
                Address::Internet(Ipv4Addr::from(bits.to_ne_bytes()).into(), 0)
            }
            Some(libc::AF_INET6) => {
                let address = pointer.cast::<libc::sockaddr_in6>().read_unaligned();
                Address::Internet(Ipv6Addr::from(address.sin6_addr.s6_addr).into(), address.sin6_scope_id)
            }
            Some(libc::AF_PACKET) => {
                let [bytes @ .., _, _] = pointer.cast::<libc::sockaddr_ll>().read_unaligned().sll_addr;
                Address::Hardware(bytes)
            }
            _ => Address::Other,
        }
    }
}

fn entries() -> std::io::Result<Vec<Entry>> {
    let mut first = std::ptr::null_mut();
    // SAFETY: the call gives a linked list of valid entries, which is read before it is freed.
    unsafe {
        if libc::getifaddrs(&mut first) != 0 {
            return Err(std::io::Error::last_os_error());
        }
        let entries = std::iter::successors(first.as_ref(), |entry| entry.ifa_next.as_ref()).map(|entry| Entry {
            name: CStr::from_ptr(entry.ifa_name).to_string_lossy().into_owned(),
            flags: entry.ifa_flags as i32,
            address: address_at(entry.ifa_addr),
            mask: address_at(entry.ifa_netmask),
        });
        let entries = entries.collect();
        libc::freeifaddrs(first);
        Ok(entries)
    }
}

pub(crate) fn list(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    const ACTIVE: i32 = libc::IFF_UP | libc::IFF_RUNNING;
    let (entries, interfaces) =
        (entries().map_err(|error| vm.system_error(error, "uv_interface_addresses", &[]))?, vm.new_object());
    for entry in entries.iter().filter(|entry| entry.flags & ACTIVE == ACTIVE) {
        let (&Address::Internet(address, scope), &Address::Internet(mask, _)) = (&entry.address, &entry.mask) else {
            continue;
        };
        let hardware = entries.iter().filter(|other| other.name == entry.name).find_map(|other| match other.address {
            Address::Hardware(bytes) => Some(bytes),
            _ => None,
        });
        let prefix = match mask {
            IpAddr::V4(mask) => mask.to_bits().leading_ones(),
            IpAddr::V6(mask) => mask.to_bits().leading_ones(),
        };
        let described = build(vm, |it| {
            it.text("address", &address.to_string()).text("netmask", &mask.to_string());
            it.text("family", if address.is_ipv4() { "IPv4" } else { "IPv6" });
            it.text("mac", &hardware.unwrap_or_default().map(|byte| format!("{byte:02x}")).join(":"));
            it.data("internal", entry.flags & libc::IFF_LOOPBACK != 0).text("cidr", &format!("{address}/{prefix}"));
            address.is_ipv6().then(|| it.data("scopeid", scope));
        })?;
        let known = vm.member(interfaces, &entry.name).map(|known| vm.plain_array(known))?;
        let addresses = known.unwrap_or_else(|| vm.new_array(&[]));
        vm.push_element(addresses, described);
        vm.assign(interfaces, &entry.name, addresses)?;
    }
    Ok(interfaces.into())
}

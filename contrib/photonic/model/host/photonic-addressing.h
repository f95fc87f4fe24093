// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ADDRESSING_H
#define PHOTONIC_ADDRESSING_H

#include "ns3/ipv4-address.h"
#include "ns3/mac48-address.h"
#include "ns3/packet.h"

#include <optional>

/**
 * @file
 * @ingroup photonic
 * Host n has the IPv4 address 10.0.0.1 + n, and its MAC address is 02:00 followed by those four
 * bytes. There is no ARP, since full caches would grow with the square of the hosts. Devices that
 * are wired by hand can have any addresses instead: see EthernetDevice::EnableArp.
 */

namespace ns3::photonic
{

/// The host number of an address that is no host's.
constexpr uint32_t NO_HOST = UINT32_MAX;

constexpr uint16_t ETHER_TYPE_IPV4 = 0x0800; ///< The EtherType of IPv4.
constexpr uint16_t ETHER_TYPE_IPV6 = 0x86dd; ///< The EtherType of IPv6.
constexpr uint8_t PRIORITIES = 8;            ///< A frame's priority is below this; 7 is highest.

/// @return a host's IPv4 address, in 10.0.0.0/8
Ipv4Address GetHostAddress(uint32_t host);
/// @return a host's MAC address
Mac48Address GetHostMac(uint32_t host);
/// @return the host that has this address, or NO_HOST
uint32_t GetHostNumber(Ipv4Address address);
/// @return the host that has this address, or NO_HOST
uint32_t GetHostNumber(Mac48Address address);

/// What a fabric needs to know of a packet. It is read once, where the packet enters.
struct PacketLabel
{
    uint32_t destination; ///< A host, or NO_HOST.
    uint32_t flow;        ///< A hash of the addresses, protocol and ports.
    bool isEcnCapable;    ///< Whether it may be marked rather than dropped.
    uint16_t payload{0};  ///< Its bytes above TCP, or else above IP or Ethernet.
    uint8_t priority{0};  ///< The top three bits of its DSCP.
};

/// @return the `flow` that ReadLabel finds in an IPv4 packet between two hosts
uint32_t HashFlow(uint32_t source,
                  uint32_t destination,
                  uint8_t ipProtocol,
                  uint16_t sourcePort,
                  uint16_t destinationPort);

/**
 * @param packet a packet without its Ethernet header
 * @param protocol its EtherType
 * @param destination the MAC address given to NetDevice::Send, which IPv4 leaves as broadcast
 * @return the label
 */
PacketLabel ReadLabel(const Packet& packet, uint16_t protocol, const Address& destination);

} // namespace ns3::photonic

#endif // PHOTONIC_ADDRESSING_H

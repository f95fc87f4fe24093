// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ETHERNET_DEVICE_H
#define PHOTONIC_ETHERNET_DEVICE_H

#include "photonic-addressing.h"
#include "photonic-drops.h"

#include "ns3/net-device.h"
#include "ns3/node.h"
#include "ns3/traced-callback.h"

namespace ns3::photonic
{

/// An Ethernet frame. Its header stays beside the packet, so that no hop has to parse or copy it.
struct EthernetFrame
{
    Ptr<Packet> packet; ///< The payload.
    PacketLabel label;  ///< Where it goes.
    uint32_t source;    ///< The host that sent it.
    uint16_t protocol;  ///< The EtherType.
};

/**
 * @ingroup photonic
 * What every device that carries hosts' Ethernet frames shares: addresses, link state, drop
 * counters and the usual trace sources. A subclass supplies Transmit and GetChannel.
 */
class EthernetDevice : public NetDevice
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// @return a payload's length with its header (14), padding and FCS (4)
    static constexpr uint32_t GetFrameBytes(uint32_t payload)
    {
        return (payload < 46 ? 46 : payload) + 18;
    }

    /// @return the frame's length with its preamble (8) and the gap after it (12)
    static constexpr uint32_t GetWireBytes(uint32_t payload)
    {
        return GetFrameBytes(payload) + 20;
    }

    /// The signature of the "Drop" trace source.
    using DropTracedCallback = void (*)(Ptr<const Packet> packet, const char* cause);

    /// Make this the device of a host, with that host's MAC address.
    void SetHost(uint32_t host);
    /// @return the host, or NO_HOST
    uint32_t GetHost() const;

    /// Hand a frame that has arrived to the node's protocols.
    void Deliver(const EthernetFrame& frame);
    /// Count a loss here. The packet is null for traffic that has none.
    void Drop(Ptr<const Packet> packet, DropCause cause);
    /// @return the frames lost here
    const DropCounts& GetDrops() const;
    /// @return the frames that the node handed to this device
    uint64_t GetFramesSent() const;
    /// @return the frames that this device handed to the node
    uint64_t GetFramesDelivered() const;

    /// Write the frames that this device sends and receives to a pcap file.
    void EnablePcap(const std::string& path);

    bool Send(Ptr<Packet> packet, const Address& destination, uint16_t protocol) override;
    bool SendFrom(Ptr<Packet> packet,
                  const Address& source,
                  const Address& destination,
                  uint16_t protocol) override;
    bool SupportsSendFrom() const override;
    void SetIfIndex(uint32_t index) override;
    uint32_t GetIfIndex() const override;
    void SetAddress(Address address) override;
    Address GetAddress() const override;
    bool SetMtu(uint16_t mtu) override;
    uint16_t GetMtu() const override;
    bool IsLinkUp() const override;
    void AddLinkChangeCallback(Callback<void> callback) override;
    bool IsBroadcast() const override;
    Address GetBroadcast() const override;
    bool IsMulticast() const override;
    Address GetMulticast(Ipv4Address group) const override;
    Address GetMulticast(Ipv6Address group) const override;
    bool IsBridge() const override;
    bool IsPointToPoint() const override;
    Ptr<Node> GetNode() const override;
    void SetNode(Ptr<Node> node) override;
    bool NeedsArp() const override;
    void SetReceiveCallback(ReceiveCallback callback) override;
    void SetPromiscReceiveCallback(PromiscReceiveCallback callback) override;

  protected:
    /**
     * Send a frame from the node. Its length is within the MTU; its destination may be unknown.
     * @return false if it was dropped, after calling Drop
     */
    virtual bool Transmit(EthernetFrame frame) = 0;

    /// Change the link's state, and tell those who asked.
    void SetLinkState(bool isUp);
    /// @return whether anything listens to the sniffer traces
    bool IsSniffed() const;
    /// Show a frame to the sniffer traces. A subclass calls it when transmission begins.
    void Sniff(const EthernetFrame& frame);

    void DoDispose() override;

  private:
    Ptr<Node> m_node;                              ///< The node.
    uint32_t m_ifIndex{0};                         ///< The index among the node's devices.
    uint32_t m_host{NO_HOST};                      ///< The host, or NO_HOST.
    Mac48Address m_address;                        ///< The MAC address.
    uint16_t m_mtu;                                ///< The longest payload.
    bool m_isLinkUp{true};                         ///< The link's state.
    uint64_t m_framesSent{0};                      ///< Taken from the node.
    uint64_t m_framesDelivered{0};                 ///< Handed to the node.
    DropCounts m_drops;                            ///< Lost here.
    ReceiveCallback m_receive;                     ///< The way up.
    PromiscReceiveCallback m_promiscReceive;       ///< The way up for listeners.
    TracedCallback<> m_linkChange;                 ///< Those who follow the link's state.
    TracedCallback<Ptr<const Packet>> m_macTx;     ///< A trace source.
    TracedCallback<Ptr<const Packet>> m_macRx;     ///< A trace source.
    TracedCallback<Ptr<const Packet>> m_macTxDrop; ///< A trace source.
    TracedCallback<Ptr<const Packet>> m_phyRxDrop; ///< A trace source.
    TracedCallback<Ptr<const Packet>, const char*> m_dropTrace; ///< A trace source.
    TracedCallback<Ptr<const Packet>> m_sniffer;                ///< A trace source.
};

} // namespace ns3::photonic

#endif // PHOTONIC_ETHERNET_DEVICE_H

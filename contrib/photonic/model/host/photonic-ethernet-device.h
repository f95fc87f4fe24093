// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ETHERNET_DEVICE_H
#define PHOTONIC_ETHERNET_DEVICE_H

#include "photonic-drops.h"
#include "photonic-frame.h"

#include "ns3/data-rate.h"
#include "ns3/error-model.h"
#include "ns3/net-device.h"
#include "ns3/node.h"
#include "ns3/traced-callback.h"

#include <memory>
#include <vector>

namespace ns3::photonic
{

class HostInterface;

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

    EthernetDevice();
    ~EthernetDevice() override;

    /// The bytes that a frame takes on the wire besides its own: a preamble (8) and a gap (12).
    static constexpr uint32_t PREAMBLE_AND_GAP = 20;

    /// @return a payload's length with its header (14), padding and FCS (4)
    static constexpr uint32_t GetFrameBytes(uint32_t payload)
    {
        return (payload < 46 ? 46 : payload) + 18;
    }

    /// @return the frame's length with its preamble and the gap after it
    static constexpr uint32_t GetWireBytes(uint32_t payload)
    {
        return GetFrameBytes(payload) + PREAMBLE_AND_GAP;
    }

    /// The signature of the "Drop" trace source.
    using DropTracedCallback = void (*)(Ptr<const Packet> packet, const char* cause);

    /// Make this the device of a host, with that host's MAC address.
    void SetHost(uint32_t host);
    /// @return the host, or NO_HOST
    uint32_t GetHost() const;

    /**
     * Make this an ordinary Ethernet station, for a link that is wired by hand. It gets a MAC
     * address of its own, may have any IP addresses, finds its neighbours by ARP or IPv6's
     * neighbour discovery, and can be bridged. Call it before the device is given an IP address.
     */
    void EnableArp();
    /// Lose the arriving packets that a model finds corrupt.
    void SetReceiveErrorModel(Ptr<ErrorModel> model);

    /// @return what the module's transports send and receive through
    HostInterface& GetInterface();
    /// Send a frame of either kind, as Send does a packet. @return false if it was dropped
    bool SendFrame(EthernetFrame frame);
    /// @return the present rate of each link that it sends into; none if it does not know them
    virtual std::vector<DataRate> GetLinkRates() const;
    /// Mark no frame that finds up to this many bytes waiting here, whatever the thresholds.
    virtual void SpareFromMarks(uint64_t bytes);
    /// @return whether anything looks at the packets of this device: a trace sink or error model
    virtual bool IsObserved() const;

    /// Hand a frame that has arrived to the node's protocols.
    void Deliver(const EthernetFrame& frame);
    /// Count a loss here. The packet is null for traffic that has none.
    void Drop(Ptr<const Packet> packet, DropCause cause);
    /// Count the loss of a frame of either kind here.
    void DropFrame(const EthernetFrame& frame, DropCause cause);
    /// @return the frames lost here
    const DropCounts& GetDrops() const;
    /// @return the frames that the node handed to this device
    uint64_t GetFramesSent() const;
    /// @return the frames that this device handed to the node
    uint64_t GetFramesDelivered() const;

    /// Write the frames that this device sends and receives to a pcap file, in nanoseconds.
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

    /// @return whether Transmit copes with a frame that has no packet; if not, it is given one
    virtual bool CarriesPlainFrames() const;

    /// @param bytes the most that may wait in the queue of GetInterface()
    void SetHostQueueSize(uint64_t bytes);
    /// @return the same
    uint64_t GetHostQueueSize() const;

    /// @return whether GetInterface has been called
    bool HasInterface() const
    {
        return m_interface != nullptr;
    }

    /// @return whether the error model, if any, spoils a frame, which is then dropped
    bool DropIfCorrupt(const EthernetFrame& frame);
    /// Deliver a frame without asking the error model.
    void HandUp(const EthernetFrame& frame);

    /// @return whether there is an error model
    bool HasErrorModel() const
    {
        return bool(m_errorModel);
    }

    /// Change the link's state, and tell those who asked.
    void SetLinkState(bool isUp);

    /// @return whether anything listens to the sniffer traces
    bool IsSniffed() const
    {
        return !m_sniffer.IsEmpty();
    }

    /// Show a frame to the sniffer traces. A subclass calls it when transmission begins.
    void Sniff(const EthernetFrame& frame);

    void DoDispose() override;

  private:
    /// Hand a frame's packet to the node's callbacks.
    void PassToNode(const EthernetFrame& frame);

    Ptr<Node> m_node;                              ///< The node.
    uint32_t m_ifIndex{0};                         ///< The index among the node's devices.
    uint32_t m_host{NO_HOST};                      ///< The host, or NO_HOST.
    Mac48Address m_address;                        ///< The MAC address.
    uint16_t m_mtu;                                ///< The longest payload.
    bool m_isLinkUp{true};                         ///< The link's state.
    bool m_usesArp{false};                         ///< See EnableArp.
    std::unique_ptr<HostInterface> m_interface;    ///< Made when it is first asked for.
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
    Ptr<ErrorModel> m_errorModel; ///< Spoils arriving packets, or null.
};

} // namespace ns3::photonic

#endif // PHOTONIC_ETHERNET_DEVICE_H

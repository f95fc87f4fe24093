// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_NET_DEVICE_H
#define PHOTONIC_AWGR_NET_DEVICE_H

#include "photonic-awgr-fabric.h"

#include "ns3/photonic-ethernet-device.h"

#include <unordered_map>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * A host's port on an AWGR network. Each Ethernet frame crosses as one packet, so frames may
 * overtake each other. A full queue drops frames, unless a queue disc is there to hold them back.
 */
class AwgrNetDevice : public EthernetDevice, private AwgrClient
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    AwgrNetDevice();
    ~AwgrNetDevice() override;

    /// Join a network, as its next host.
    void Attach(Ptr<AwgrFabric> fabric);
    /// @return how many of this device's frames arrived after a later one of their flow
    uint64_t GetFramesReordered() const;
    /// @return the longest frame that it has queued, in bytes on the wire
    uint32_t GetLongestFrame() const;

    Ptr<Channel> GetChannel() const override;

  private:
    /// The frames under way that have one destination and flow label.
    struct Flow
    {
        uint64_t frames{0}; ///< How many.
        uint64_t latest{0}; ///< The highest tag that has arrived.
    };

    /// A frame under way.
    struct Sent
    {
        EthernetFrame frame; ///< The frame.
        uint32_t output;     ///< The host that it goes to.
    };

    bool Transmit(EthernetFrame frame) override;
    /// Queue a frame for a host. @return false if it was dropped
    bool Submit(uint32_t output, EthernetFrame frame);
    void NotifyStarted(uint64_t tag) override;
    void NotifyDeparted(uint64_t tag) override;
    void NotifyArrived(uint64_t tag) override;
    void DoDispose() override;
    bool CarriesPlainFrames() const override;

    Ptr<AwgrFabric> m_fabric;                    ///< The network.
    uint32_t m_index{0};                         ///< Its host's number there.
    uint64_t m_nextTag{0};                       ///< Frames are numbered as they come.
    uint64_t m_reordered{0};                     ///< See GetFramesReordered.
    uint32_t m_longest{0};                       ///< See GetLongestFrame.
    std::unordered_map<uint64_t, Sent> m_frames; ///< Under way, by tag.
    std::unordered_map<uint64_t, Flow> m_flows;  ///< Those with frames under way.
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_NET_DEVICE_H

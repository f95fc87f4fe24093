// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_DATA_PLANE_H
#define PHOTONIC_DATA_PLANE_H

#include "photonic-packet-switch.h"

#include <vector>

namespace ns3::photonic
{

/// The devices of a packet fabric, numbered as in its NetworkGraph, which this follows.
struct Wiring
{
    /// A port, with the link that it sends into.
    struct Port
    {
        Ptr<EthernetPort> device; ///< The port.
        uint32_t node;            ///< Its host or switch.
        uint32_t peer;            ///< The port that its light reaches.
        uint32_t link;            ///< Its link in the LinkRecorder.
        /// Links of rising rank never wait for each other in a cycle; see CreditNetwork.
        uint32_t rank;
    };

    uint32_t hosts{0};                              ///< The first nodes are these hosts.
    std::vector<Ptr<PacketSwitch>> switches;        ///< The other nodes.
    std::vector<Port> ports;                        ///< Of all nodes.
    std::vector<std::vector<uint32_t>> portsOfNode; ///< Each node's ports, in its own order.
    /// By host, the switch within one that has a choice of ports or is on an OCS; else null.
    std::vector<Ptr<PacketSwitch>> hostSwitches{};

    /// @return the switch of a node; null for a host that has none
    PacketSwitch* FindSwitch(uint32_t node) const
    {
        if (node >= hosts)
        {
            return PeekPointer(switches[node - hosts]);
        }
        return node < hostSwitches.size() ? PeekPointer(hostSwitches[node]) : nullptr;
    }

    /// @return all switches, those within hosts last
    std::vector<PacketSwitch*> ListSwitches() const;

    /// @return the switch of a port that belongs to one
    PacketSwitch& GetSwitchOf(uint32_t port) const
    {
        return *FindSwitch(ports[port].node);
    }
};

/// What traffic does while a circuit is down.
enum class OutageMode
{
    DROP,   ///< It is sent into the dark.
    BUFFER, ///< It waits at the circuit's port.
    DRAIN,  ///< It leaves the circuit beforehand.
};

/// The traffic on a packet fabric, as a reconfiguration has to handle it. Ports are Wiring's.
class DataPlane
{
  public:
    virtual ~DataPlane() = default;
    /// @return the mode that it will be run in when this one is asked for
    virtual OutageMode Prepare(OutageMode mode, OutageObserver& observer) = 0;
    /// Routes no longer use a port. @return when its link will be empty
    virtual Time Drain(uint32_t port) = 0;

    /// Start no more frames at a port, which routes still use. @return when its link will be empty
    virtual Time Hold(uint32_t port)
    {
        return Drain(port);
    }

    /// A port's circuit goes dark now, on its way to another peer.
    virtual void Interrupt(uint32_t port, uint32_t newPeer) = 0;
    /// Routes use a port again, whose peer has changed.
    virtual void Resume(uint32_t port) = 0;
    /// Route again what has been waiting for a route.
    virtual void ReleaseHeld() = 0;
};

/// The data plane of Ethernet frames.
class EthernetPlane : public DataPlane
{
  public:
    /// @param wiring the fabric, which has to outlive this
    explicit EthernetPlane(const Wiring& wiring);

    OutageMode Prepare(OutageMode mode, OutageObserver& observer) override;
    Time Drain(uint32_t port) override;
    Time Hold(uint32_t port) override;
    void Interrupt(uint32_t port, uint32_t newPeer) override;
    void Resume(uint32_t port) override;
    void ReleaseHeld() override;

  private:
    const Wiring& m_wiring;              ///< The fabric.
    OutageMode m_mode{OutageMode::DROP}; ///< See Prepare.
    /// Frames that were queued for a circuit that has moved or is about to, with their switches.
    std::vector<std::pair<PacketSwitch*, std::vector<Transit>>> m_misqueued;
};

} // namespace ns3::photonic

#endif // PHOTONIC_DATA_PLANE_H

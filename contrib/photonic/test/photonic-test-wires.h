// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TEST_WIRES_H
#define PHOTONIC_TEST_WIRES_H

#include "ns3/channel.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-topology.h"
#include "ns3/photonic-units.h"
#include "ns3/simulator.h"

#include <functional>
#include <optional>

namespace ns3::photonic
{

/// Hosts with nothing between them: a frame leaves at the host's rate and arrives after a delay.
class Wires : public Topology
{
  public:
    /// Sees each frame as it is sent, and may change it. It returns an extra delay, or loses it.
    using Meddler = std::function<std::optional<Time>(EthernetFrame&)>;

    /// @param hosts how many @param rate each one's @param delay from any to any
    Wires(uint32_t hosts, DataRate rate, Time delay)
        : m_shape{hosts, hosts, hosts, rate, delay * 2, 0},
          m_clock(rate),
          m_delay(delay.GetTimeStep())
    {
    }

    /// @param meddler what happens to frames on their way
    void SetMeddler(Meddler meddler)
    {
        m_meddler = std::move(meddler);
    }

    /// @return when the frame that the meddler is looking at will have left its host
    Time GetDeparture() const
    {
        return TimeStep(m_departure);
    }

    /// @param observer who hears of stalls
    void SetStallObserver(StallObserver* observer)
    {
        m_observer = observer;
    }

    StallObserver* GetStallObserver() override
    {
        return m_observer;
    }

    Shape GetShape() const override
    {
        return m_shape;
    }

    int64_t AssignStreams(int64_t) override
    {
        return 0;
    }

    Carrier& GetLosslessCarrier(const CreditSettings&) override
    {
        throw InputError("transport.kind", "bare wires carry frames only");
    }

    PowerUse GetPowerUse(Time) const override
    {
        return {};
    }

  private:
    /// A host's end of the wires.
    class Device : public EthernetDevice
    {
      public:
        /// @param wires the network
        explicit Device(Wires& wires)
            : m_wires(wires)
        {
        }

        Ptr<Channel> GetChannel() const override
        {
            return nullptr;
        }

      private:
        bool Transmit(EthernetFrame frame) override
        {
            const Ticks now = Now().GetTimeStep();
            m_freeAt =
                std::max(m_freeAt, now) + m_wires.m_clock(GetWireBytes(frame.packet->GetSize()));
            m_wires.m_departure = m_freeAt;
            const auto extra = m_wires.m_meddler ? m_wires.m_meddler(frame) : Time(0);
            if (!extra)
            {
                Drop(frame.packet, DropCause::OUTAGE);
                return false;
            }
            const auto peer = m_wires.GetHostDevice(frame.label.destination);
            Simulator::ScheduleWithContext(peer->GetNode()->GetId(),
                                           TimeStep(m_freeAt + m_wires.m_delay - now) + *extra,
                                           [peer, frame] { peer->Deliver(frame); });
            return true;
        }

        Wires& m_wires;    ///< The network.
        Ticks m_freeAt{0}; ///< When the last frame will have left.
    };

    std::vector<Ptr<EthernetDevice>> Build(const NodeContainer& hosts) override
    {
        std::vector<Ptr<EthernetDevice>> devices;
        for (auto host = hosts.Begin(); host != hosts.End(); ++host)
        {
            devices.emplace_back(CreateObject<Device>(*this));
            (*host)->AddDevice(devices.back());
        }
        return devices;
    }

    void ReportFabric(Results&, Time) override
    {
    }

    Shape m_shape;                      ///< The hosts and their rate.
    WireClock m_clock;                  ///< The same rate.
    Ticks m_delay;                      ///< From any host to any other.
    Ticks m_departure{0};               ///< Of the last frame.
    Meddler m_meddler;                  ///< Or empty.
    StallObserver* m_observer{nullptr}; ///< Or null.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TEST_WIRES_H

// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-job-transports.h"

#include "../../model/steering/detail/photonic-plain-queues.h"
#include "photonic-port-checks.h"

#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-packet-switch.h"
#include "ns3/photonic-roce-transport.h"
#include "ns3/photonic-tcp-transport.h"

#include <algorithm>

namespace ns3::photonic
{

namespace
{

bool
SendsFrames(const Ptr<Transport>& transport)
{
    return DynamicCast<TcpTransport>(transport) || DynamicCast<RoceTransport>(transport);
}

/// Passes each job's transfers to its own transport.
class JobTransports : public Transport
{
  public:
    JobTransports(Ptr<Transport> main, const std::vector<JobService>& jobs)
        : m_all{main}
    {
        for (const auto& job : jobs)
        {
            m_ofJob.push_back(job.transport == "auto" ? main : Find(job.transport));
            m_hasPriorities = m_hasPriorities || job.priority;
            if (const auto roce = DynamicCast<RoceTransport>(m_ofJob.back()))
            {
                roce->ExpectPriority(job.priority.value_or(RoceTransport::DEFAULT_PRIORITY));
            }
        }
    }

    void Check(const Topology& topology) const override
    {
        for (const auto& each : m_all)
        {
            each->Check(topology);
        }
        auto& results = *topology.GetResults();
        if (!m_ofJob.empty() && std::ranges::count(m_ofJob, m_all.back()) == 0)
        {
            results.WarnIfSet(*m_all.back(),
                              {},
                              "every job has a workload.transport of another kind");
        }
        const bool hasSwitches = topology.GetShape().portMemory > 0;
        if (SendsFrames(m_all.back()) && hasSwitches)
        {
            WarnOfIdlePortSettings(topology, GetTraits(topology), m_all.size() > 1);
            if (!m_hasPriorities && m_all.size() == 1 && DynamicCast<TcpTransport>(m_all.back()))
            {
                results.WarnIfSet(*topology.GetFactories().Create<PacketSwitch>(),
                                  {"PriorityWeights"},
                                  "no job has a workload.priority");
            }
        }
        if (m_hasPriorities && (!SendsFrames(m_all.back()) || !HasPlainQueues(topology)))
        {
            results.Warn(std::string("workload.priority has no effect: ") +
                         (!SendsFrames(m_all.back()) ? "only TCP and RoCE have priorities"
                          : hasSwitches ? "the queues by destination of a rotor network have none"
                                        : "this network has no packet switches"));
        }
    }

    uint64_t EstimateMemory(uint64_t hosts, uint64_t pairs) const override
    {
        uint64_t most = 0;
        for (const auto& each : m_all)
        {
            most = std::max(most, each->EstimateMemory(hosts, pairs));
        }
        return most;
    }

    TransportTraits GetTraits(const Topology& topology) const override
    {
        auto traits = m_all.back()->GetTraits(topology);
        if (m_all.size() > 1)
        {
            const auto other = m_all.front()->GetTraits(topology);
            traits.hasPfc = traits.hasPfc || other.hasPfc;
            traits.marking = traits.marking ? traits.marking : other.marking;
        }
        return traits;
    }

    void Install(Ptr<Topology> topology) override
    {
        for (const auto& each : m_all)
        {
            each->Install(topology);
        }
        if (SendsFrames(m_all.back()) && HasPlainQueues(*topology))
        {
            WarnOfIdleLinkSettings(*topology, GetTraits(*topology));
        }
        if (m_hasPriorities && SendsFrames(m_all.back()))
        {
            for (const auto& port : EthernetPort::FindAll(*topology))
            {
                port->GetSwitch() ? port->GetSwitch()->UsePriorities() : port->UsePriorities();
            }
        }
    }

    void SetListener(TransferListener* listener) override
    {
        for (const auto& each : m_all)
        {
            each->SetListener(listener);
        }
    }

    Framing GetFraming() const override
    {
        return m_all.back()->GetFraming();
    }

    Framing GetJobFraming(uint32_t job) const override
    {
        return m_ofJob.at(job)->GetFraming();
    }

    void Carry(const Transfer& transfer) override
    {
        m_ofJob.at(transfer.job)->Carry(transfer);
    }

    void Report(Results& results) override
    {
        uint64_t retransmissions = 0;
        uint64_t timeouts = 0;
        const auto count = [&](const auto& transport) {
            retransmissions += transport ? transport->GetRetransmissions() : 0;
            timeouts += transport ? transport->GetTimeouts() : 0;
        };
        for (const auto& each : m_all)
        {
            each->Report(results);
            count(DynamicCast<TcpTransport>(each));
            count(DynamicCast<RoceTransport>(each));
        }
        if (m_all.size() > 1)
        {
            results.GetSummary()["retransmissions"] = retransmissions;
            results.GetSummary()["timeouts"] = timeouts;
        }
    }

  private:
    /// @return the transport of a kind, which is created if need be
    Ptr<Transport> Find(const std::string& kind)
    {
        const auto component = FindComponent(Transport::GetTypeId(), kind);
        if (!component)
        {
            throw InputError("workload.transport", "there is no transport called ", kind);
        }
        const auto found = std::ranges::find_if(m_all, [&](const auto& each) {
            return each->GetInstanceTypeId() == component->type;
        });
        if (found != m_all.end())
        {
            return *found;
        }
        const auto added =
            DynamicCast<Transport>(m_all.back()->GetFactories().Create(component->type));
        if (!SendsFrames(added) || !SendsFrames(m_all.back()))
        {
            throw InputError(
                "workload.transport",
                "differs from transport.kind, and only tcp and roce can share a network");
        }
        m_all.insert(m_all.begin(), added);
        return added;
    }

    /// The experiment's own comes last, so that the switches mark as it suggests.
    std::vector<Ptr<Transport>> m_all;
    std::vector<Ptr<Transport>> m_ofJob;
    bool m_hasPriorities{false};
};

} // namespace

Ptr<Transport>
CombineTransports(Ptr<Transport> transport, const std::vector<JobService>& jobs)
{
    const bool asks = std::ranges::any_of(jobs, [](const JobService& job) {
        return job.transport != "auto" || job.priority;
    });
    return asks || SendsFrames(transport)
               ? Ptr<Transport>(CreateObject<JobTransports>(transport, jobs))
               : transport;
}

} // namespace ns3::photonic

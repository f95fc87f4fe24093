// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_TEST_NETWORK_H
#define PHOTONIC_AWGR_TEST_NETWORK_H

#include "photonic-test-case.h"

#include "ns3/photonic-awgr-helper.h"
#include "ns3/photonic-components.h"

#include <map>

namespace ns3::photonic
{

/// An AWGR network under test, with a record of all that it reports.
class AwgrTestNetwork : public TransferListener
{
  public:
    using Attributes = std::map<std::string, std::string>; ///< By name.

    /// @return a helper that is not installed yet
    static Ptr<AwgrHelper> Configure(const std::string& topology, const Attributes& attributes)
    {
        const auto made = DynamicCast<AwgrHelper>(CreateComponent<Topology>(topology));
        for (const auto& [name, value] : attributes)
        {
            made->SetAttribute(name, StringValue(value));
        }
        return made;
    }

    /// @param topology its short name @param attributes those that differ from the defaults
    AwgrTestNetwork(const std::string& topology, const Attributes& attributes)
        : AwgrTestNetwork(Configure(topology, attributes))
    {
    }

    /// @param network a helper that is not installed yet
    explicit AwgrTestNetwork(Ptr<AwgrHelper> network)
        : helper(network)
    {
        helper->GetLosslessCarrier({}).SetListener(this);
    }

    ~AwgrTestNetwork() override
    {
        Simulator::Destroy();
    }

    /// Fill `segments` from now on.
    void RecordSegments()
    {
        helper->GetFabric()->TraceConnectWithoutContext(
            "Segment",
            Callback<void, const AwgrSegment&>(
                [this](const AwgrSegment& segment) { segments.push_back(segment); }));
    }

    /// Start a transfer now, or after a delay. @return its id
    uint64_t Send(uint32_t source, uint32_t destination, uint64_t bytes, Time delay = Time())
    {
        const Transfer transfer{transfers.size(), source, destination, bytes};
        transfers.push_back(transfer);
        if (delay.IsZero())
        {
            helper->GetFabric()->Carry(transfer);
        }
        else
        {
            Simulator::Schedule(delay, [this, transfer] { helper->GetFabric()->Carry(transfer); });
        }
        return transfer.id;
    }

    /// Run until nothing is left to do.
    static void Run()
    {
        Simulator::Run();
    }

    /// @return the engine
    AwgrEngine& GetEngine() const
    {
        return helper->GetFabric()->GetEngine();
    }

    /// @return a number of the summary of a run that ends now
    double GetFigure(const std::string& key) const
    {
        helper->Report(Simulator::Now());
        return std::stod(helper->GetResults()->GetSummary()[key].Dump());
    }

    void NotifySent(uint64_t id) override
    {
        faults += !sent.emplace(id, Simulator::Now().GetPicoSeconds()).second;
    }

    void NotifyDelivered(uint64_t id) override
    {
        faults += !sent.contains(id);
        faults += !delivered.emplace(id, Simulator::Now().GetPicoSeconds()).second;
        if (onDelivered)
        {
            onDelivered(id);
        }
    }

    void NotifyProgress(uint64_t bytes) override
    {
        progress += bytes;
    }

    void NotifyFailure(const std::string&) override
    {
        ++faults;
    }

    Ptr<AwgrHelper> helper;                    ///< The network.
    std::vector<Transfer> transfers;           ///< By id.
    std::vector<AwgrSegment> segments;         ///< In the order of their success.
    std::map<uint64_t, int64_t> sent;          ///< Picoseconds, by id.
    std::map<uint64_t, int64_t> delivered;     ///< Picoseconds, by id.
    std::function<void(uint64_t)> onDelivered; ///< Called with each id.
    uint64_t progress{0};                      ///< Bytes that arrived in order.
    uint32_t faults{0};                        ///< Failures, and news twice or out of order.
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_TEST_NETWORK_H

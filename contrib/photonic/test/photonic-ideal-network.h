// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_IDEAL_NETWORK_H
#define PHOTONIC_IDEAL_NETWORK_H

#include "ns3/channel.h"
#include "ns3/config.h"
#include "ns3/node.h"
#include "ns3/photonic-experiment.h"
#include "ns3/photonic-schema.h"
#include "ns3/simulator.h"
#include "ns3/string.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace ns3::photonic
{

/// Hosts with no network between them, in racks of 4 and pods of 8.
class IdealTopology : public Topology
{
  public:
    /// @param hosts how many
    explicit IdealTopology(uint32_t hosts)
        : m_count(hosts)
    {
    }

    Shape GetShape() const override
    {
        return {m_count, 4, 8, DataRate("8Gbps"), MicroSeconds(2), 0};
    }

    int64_t AssignStreams(int64_t) override
    {
        return 0;
    }

    Carrier& GetLosslessCarrier(const CreditSettings&) override
    {
        throw std::logic_error("there is no fabric");
    }

    PowerUse GetPowerUse(Time) const override
    {
        return {10, 1e-6};
    }

    bool WantsDemand() const override
    {
        return true;
    }

    void DeclareJob(uint32_t, const std::vector<HostDemand>& declared) override
    {
        for (const auto& [source, destination, bytes] : declared)
        {
            demand[{source, destination}] += bytes;
        }
    }

    void NotifyJobStart(uint32_t job) override
    {
        log += "+" + std::to_string(job) + "@" + std::to_string(Now().GetNanoSeconds()) + " ";
    }

    void NotifyJobEnd(uint32_t job) override
    {
        log += "-" + std::to_string(job) + "@" + std::to_string(Now().GetNanoSeconds()) + " ";
    }

    std::map<std::pair<uint32_t, uint32_t>, double> demand; ///< As declared.
    std::string log; ///< The starts and ends of jobs, in nanoseconds.

  private:
    /// A device that leads nowhere.
    class Unplugged : public EthernetDevice
    {
        Ptr<Channel> GetChannel() const override
        {
            return nullptr;
        }

        bool Transmit(EthernetFrame) override
        {
            return false;
        }
    };

    std::vector<Ptr<EthernetDevice>> Build(const NodeContainer& hosts) override
    {
        std::vector<Ptr<EthernetDevice>> devices;
        for (uint32_t host = 0; host < m_count; ++host)
        {
            hosts.Get(host)->AddDevice(devices.emplace_back(CreateObject<Unplugged>()));
        }
        return devices;
    }

    void ReportFabric(Results&, Time) override
    {
    }

    uint32_t m_count; ///< The hosts.
};

/// Sends a byte in a nanosecond and delivers 1,000 ns later. Transfers do not slow each other, so
/// short ones overtake long ones.
class IdealTransport : public Transport
{
  public:
    void Install(Ptr<Topology>) override
    {
    }

    void Report(Results&) override
    {
    }

    void Carry(const Transfer& transfer) override
    {
        transfers.push_back(transfer);
        carried[{transfer.source, transfer.destination}] += static_cast<double>(transfer.bytes);
        const auto sent = [this, transfer] { m_listener->NotifySent(transfer.id); };
        transfer.bytes == 0 ? sent() : void(Simulator::Schedule(NanoSeconds(transfer.bytes), sent));
        if (!losesAll)
        {
            Simulator::Schedule(NanoSeconds(transfer.bytes + 1000 + random.Below(jitter)),
                                [this, transfer] {
                                    m_listener->NotifyProgress(transfer.bytes);
                                    m_listener->NotifyDelivered(transfer.id);
                                });
        }
    }

    /// Give up, for a reason.
    void Fail(const std::string& reason)
    {
        m_listener->NotifyFailure(reason);
    }

    uint32_t jitter{0};              ///< Nanoseconds of random delay, at most.
    FastRandom random;               ///< For that.
    bool losesAll{false};            ///< Whether nothing is delivered.
    std::vector<Transfer> transfers; ///< All so far.
    std::map<std::pair<uint32_t, uint32_t>, double> carried; ///< Their bytes, by pair.
};

/// Programs that are written out in full.
class ListedWorkload : public Workload
{
  public:
    uint32_t GetRankCount() const override
    {
        return programs.size();
    }

    std::unique_ptr<Program> Open(uint32_t rank) const override
    {
        return std::make_unique<Reader>(programs[rank]);
    }

    std::vector<std::vector<uint32_t>> GetCommunicators() const override
    {
        return communicators;
    }

    bool UsesRendezvous() const override
    {
        return true;
    }

    std::vector<RankOrigin> GetOrigins() const override
    {
        return origins;
    }

    std::string GetCallName(uint16_t call) const override
    {
        return call == 0 ? "" : call == 1 ? "MPI_Irecv" : "MPI_Wait";
    }

    std::vector<std::vector<Operation>> programs;         ///< By rank.
    std::vector<std::vector<uint32_t>> communicators{{}}; ///< See Workload.
    std::vector<RankOrigin> origins;                      ///< See Workload.

  private:
    /// Reads a list.
    struct Reader : Program
    {
        /// @param operations the list
        explicit Reader(const std::vector<Operation>& operations)
            : list(operations)
        {
        }

        bool Next(Operation& operation) override
        {
            operation = next < list.size() ? list[next] : Operation();
            return next++ < list.size();
        }

        const std::vector<Operation>& list; ///< The program.
        size_t next{0};                     ///< The place in it.
    };
};

/// An experiment on the ideal network, in a simulation of its own.
class IdealBench
{
  public:
    /// @param hosts how many
    explicit IdealBench(uint32_t hosts)
        : topology(CreateObject<IdealTopology>(hosts))
    {
        Simulator::Destroy();
        experiment->SetTopology(topology);
        experiment->SetTransport(transport);
    }

    ~IdealBench()
    {
        std::error_code ignored;
        std::filesystem::remove_all(folder, ignored);
    }

    /// @return a new job with these scenario keys
    Ptr<Job> Add(const Settings& settings = {})
    {
        ApplySettings("workload", settings);
        const auto job = CreateObject<Job>();
        Config::Reset();
        experiment->AddJob(job);
        return job;
    }

    /// @return the workload of a new job that runs these programs
    std::shared_ptr<ListedWorkload> AddPrograms(std::vector<std::vector<Operation>> programs,
                                                const Settings& settings = {})
    {
        auto workload = std::make_shared<ListedWorkload>();
        workload->programs = std::move(programs);
        Add(settings)->SetWorkload(workload);
        return workload;
    }

    /// Have the tables written.
    void Record()
    {
        experiment->GetResults()->SetFolder(folder);
    }

    /// @return the run's length in nanoseconds, or -1 if it did not complete
    int64_t Run()
    {
        outcome = experiment->Run();
        return outcome.completed ? outcome.end.GetNanoSeconds() : -1;
    }

    /// @return a number of the summary
    double Get(const char* key) const
    {
        return std::stod(experiment->GetResults()->GetSummary()[key].Dump());
    }

    /// @return whether a warning of the run holds this text
    bool Warns(const std::string& text) const
    {
        const auto warnings = experiment->GetResults()->GetSummary()["warnings"].Dump();
        return warnings.find(text) != std::string::npos;
    }

    /// @return when a rank that has a host to itself ended, in nanoseconds
    int64_t GetEnd(uint32_t host) const
    {
        const auto rank = topology->GetHosts().Get(host)->GetApplication(0);
        return DynamicCast<ReplayApplication>(rank)->GetEnd().value_or(-1000) / 1000;
    }

    /// @return the text of a table
    std::string Read(const std::string& table) const
    {
        std::ostringstream text;
        text << std::ifstream(folder + "/" + table + ".csv").rdbuf();
        return text.str();
    }

    /// @return the path of a new file with this text
    std::string Write(const std::string& text) const
    {
        std::filesystem::create_directories(folder);
        std::ofstream(folder + "/input.csv") << text;
        return folder + "/input.csv";
    }

    Ptr<IdealTopology> topology;                                   ///< The hosts.
    Ptr<IdealTransport> transport{CreateObject<IdealTransport>()}; ///< The transport.
    Ptr<Experiment> experiment{CreateObject<Experiment>()};        ///< The experiment.
    Outcome outcome;                                               ///< After Run.
    /// Where its files go.
    std::string folder{std::filesystem::temp_directory_path() /
                       ("photonic-bench-" + std::to_string(getpid()))};
};

/// Short ways to write operations, with times in nanoseconds.
namespace op
{

/// @return an operation between two ranks
inline Operation
Make(OperationKind kind, int32_t peer, int32_t tag = 0, uint64_t bytes = 0, uint64_t request = 0)
{
    Operation operation;
    operation.kind = kind;
    operation.peer = peer;
    operation.tag = tag;
    operation.bytes = bytes;
    operation.request = request;
    return operation;
}

/// @return a SEND
inline Operation
Send(int32_t peer, uint64_t bytes, int32_t tag = 0, uint64_t request = 0)
{
    return Make(OperationKind::SEND, peer, tag, bytes, request);
}

/// @return a RECEIVE
inline Operation
Receive(int32_t peer, int32_t tag = 0, uint64_t request = 0)
{
    return Make(OperationKind::RECEIVE, peer, tag, 0, request);
}

/// @return a COMPUTE, or a SLEEP
inline Operation
Compute(uint64_t nanoseconds, uint64_t request = 0, OperationKind kind = OperationKind::COMPUTE)
{
    auto operation = Make(kind, 0, 0, 0, request);
    operation.picoseconds = 1000 * nanoseconds;
    return operation;
}

/// @return a WAIT, or a CANCEL
inline Operation
Wait(std::vector<uint64_t> requests, uint32_t needed = 0, OperationKind kind = OperationKind::WAIT)
{
    auto operation = Make(kind, 0);
    operation.requests = std::move(requests);
    operation.needed = needed;
    return operation;
}

/// @return a COLLECTIVE
inline Operation
Collective(CollectiveKind kind, uint64_t bytes, int32_t root = 0, uint64_t request = 0)
{
    auto operation = Make(OperationKind::COLLECTIVE, root, 0, bytes, request);
    operation.collective = kind;
    return operation;
}

/// @return an operation with one field changed
template <typename Field>
Operation
With(Operation operation, Field Operation::* field, std::type_identity_t<Field> value)
{
    operation.*field = std::move(value);
    return operation;
}

} // namespace op

} // namespace ns3::photonic

#endif // PHOTONIC_IDEAL_NETWORK_H

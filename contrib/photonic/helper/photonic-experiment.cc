// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-experiment.h"

#include "../model/replay/detail/photonic-exchanges.h"
#include "../model/results/detail/photonic-cost-model.h"
#include "../model/steering/detail/photonic-phase-steering.h"
#include "detail/photonic-job-transports.h"
#include "detail/photonic-seed.h"

#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-schema.h"
#include "ns3/photonic-steering-controller.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <fstream>
#include <sys/resource.h>
#include <unistd.h>

namespace ns3::photonic
{

/// The scenario's [network] section.
class NetworkSection : public Object
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<NetworkSection, Object>("NetworkSection")
                                .AddAttribute("Topology",
                                              "The kind of network.",
                                              StringValue("fat-tree"),
                                              MakeComponentAccessor(&NetworkSection::topology),
                                              MakeComponentChecker<Topology>());
        return tid;
    }

    Ptr<Topology> topology;
};

/// The scenario's [transport] section.
class TransportSection : public Object
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<TransportSection, Object>("TransportSection")
                                .AddAttribute("Kind",
                                              "How messages cross the network.",
                                              StringValue("tcp"),
                                              MakeComponentAccessor(&TransportSection::transport),
                                              MakeComponentChecker<Transport>());
        return tid;
    }

    Ptr<Transport> transport;
};

PHOTONIC_REGISTER_SECTION(Experiment, "");
PHOTONIC_REGISTER_SECTION(NetworkSection, "network");
PHOTONIC_REGISTER_SECTION(TransportSection, "transport");

namespace
{

/// The least of the machine's memory and the limits set on this process.
double
GetAvailableMemory()
{
    auto bytes =
        static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    for (const char* path :
         {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"})
    {
        if (double limit = 0; std::ifstream(path) >> limit)
        {
            bytes = std::min(bytes, limit);
        }
    }
    if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0)
    {
        bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
    }
    return bytes;
}

[[noreturn]] void
RefuseMemory(const char* key, double needed, double available)
{
    const auto gigabytes = [](double bytes) { return FormatNumber(std::round(bytes / 1e8) / 10); };
    throw InputError(key,
                     "needs about ",
                     gigabytes(needed),
                     " GB of memory, and this machine allows ",
                     gigabytes(available),
                     " GB");
}

/// Tell phase steering what the jobs that have their hosts will do, and have it begin.
void
ForeseePhases(PhaseSteering& phases, const std::vector<Ptr<Job>>& jobs, Results& results)
{
    constexpr int JOB_SHIFT = 40;
    for (uint64_t job = 0; job < jobs.size(); ++job)
    {
        detail::ForEachExchange(
            *jobs[job],
            [&](uint32_t host, uint64_t place, const auto&... exchange) {
                phases.Expect(host, job << JOB_SHIFT | place, exchange..., results);
            });
    }
    phases.Start();
}

template <typename Base>
std::string
GetComponentName(Ptr<Base> component)
{
    StringValue name;
    StoreComponent(Base::GetTypeId(), component, name);
    return name.Get();
}

} // namespace

TypeId
Experiment::GetTypeId()
{
    const auto limit = MakeTimeChecker(NanoSeconds(1), Days(30));
    const auto setSeed = [](Experiment& experiment, const AttributeValue& value) {
        experiment.m_seed.reset();
        if (!dynamic_cast<const detail::UnsetSeed*>(&value))
        {
            experiment.m_seed = dynamic_cast<const UintegerValue&>(value).Get();
        }
        return true;
    };
    const auto getSeed = [](const Experiment& experiment, AttributeValue& value) {
        const auto run = detail::GetRunNumber(experiment.m_seed);
        return value.DeserializeFromString(std::to_string(run), nullptr);
    };
    static TypeId tid =
        MakeComponentTypeId<Experiment, Object>("Experiment")
            .AddAttribute("Seed",
                          "Drives every random choice. It is ns-3's run number, which a C++ "
                          "program that leaves it unset takes from --RngRun.",
                          detail::UnsetSeed(),
                          Create<FunctionAccessor<Experiment>>(setSeed, getSeed),
                          MakeUintegerChecker<uint32_t>())
            .AddAttribute("TimeLimit",
                          "The simulated time after which the run ends with its work undelivered. "
                          "auto sets no limit.",
                          StringValue("auto"),
                          MakeAutoAccessor<TimeValue>(&Experiment::m_timeLimit, limit),
                          MakeAutoChecker(limit))
            .AddTraceSource("Finished",
                            "The run has ended, and its results are written.",
                            MakeTraceSourceAccessor(&Experiment::m_finished),
                            "ns3::photonic::Experiment::FinishedCallback");
    return tid;
}

void
Experiment::ConfigureParts()
{
    GetFactories().Configure(*m_results);
    GetFactories().Configure(*m_scheduler);
}

void
Experiment::DoDispose()
{
    m_scheduler->Dispose();
    m_replay.reset();
    Object::DoDispose();
}

void
Experiment::SetTopology(Ptr<Topology> topology)
{
    m_topology = topology;
}

Ptr<Topology>
Experiment::GetTopology()
{
    if (!m_topology)
    {
        m_topology = GetFactories().Create<NetworkSection>()->topology;
    }
    return m_topology;
}

void
Experiment::SetTransport(Ptr<Transport> transport)
{
    m_transport = transport;
}

Ptr<Transport>
Experiment::GetTransport()
{
    if (!m_transport)
    {
        m_transport = GetFactories().Create<TransportSection>()->transport;
    }
    return m_transport;
}

Ptr<JobScheduler>
Experiment::GetScheduler() const
{
    return m_scheduler;
}

void
Experiment::AddJob(Ptr<Job> job)
{
    if (m_jobs.size() == MAX_JOBS)
    {
        throw InputError("workload", "there can be at most ", MAX_JOBS, " jobs");
    }
    if (m_replay || std::ranges::count(m_jobs, job) > 0)
    {
        throw InputError("workload", "a job is added once, and before the experiment is installed");
    }
    m_jobs.push_back(job);
}

Ptr<Results>
Experiment::GetResults() const
{
    return m_results;
}

void
Experiment::SetProgressCallback(ProgressCallback callback)
{
    m_progress = std::move(callback);
}

uint64_t
Experiment::Check()
{
    constexpr double PROGRAM_BYTES = 30e6;
    detail::UseSeed(m_seed);
    GetTopology()->SetResults(m_results);
    const auto shape = m_topology->GetShape();
    m_topology->Check();
    std::vector<JobService> services;
    for (const auto& job : m_jobs)
    {
        services.push_back({job->GetTransport(), job->GetPriority()});
    }
    m_carrier = CombineTransports(GetTransport(), services);
    m_carrier->Check(*m_topology);
    const auto traits = m_carrier->GetTraits(*m_topology);
    if (auto* control = m_topology->GetCircuitControl())
    {
        control->CheckSettings(traits, *m_results);
    }
    GetFactories().Create<CostModel>()->Check();
    for (const auto& section :
         GetUnreadSections({m_topology->GetInstanceTypeId(), m_transport->GetInstanceTypeId()}))
    {
        m_results->WarnIfSet(*GetFactories().Create(section),
                             {},
                             "the " + GetComponentName(m_topology) +
                                 " network does not read that section");
    }

    const double available = GetAvailableMemory();
    const auto network = shape.memory - (traits.needsPorts ? 0 : shape.portMemory);
    const auto estimate = [&](MemoryNeed jobs) {
        const auto transport =
            m_carrier->EstimateMemory(shape.hosts, static_cast<uint64_t>(jobs.pairs));
        return PROGRAM_BYTES + static_cast<double>(network + transport) + jobs.bytes;
    };
    if (estimate({}) > available)
    {
        RefuseMemory("network", estimate({}), available);
    }
    const auto watch = [&](MemoryNeed read, MemoryNeed whole, bool isReliable) {
        if (estimate(read) > available || (isReliable && estimate(whole) > 2 * available))
        {
            RefuseMemory("workload", estimate(whole), available);
        }
    };
    const auto need = m_scheduler->Check(m_jobs, shape, *m_results, watch);
    watch(need, need, true);
    return static_cast<uint64_t>(estimate(need));
}

void
Experiment::Install()
{
    if (m_replay)
    {
        return;
    }
    if (m_jobs.empty())
    {
        throw InputError("workload", "there is no job to run");
    }
    if (Simulator::Now().IsStrictlyPositive())
    {
        throw InputError("experiment", "a simulation has run; call Simulator::Destroy first");
    }
    Check();
    m_topology->InstallGraph();
    m_carrier->Install(m_topology);
    auto* controller = dynamic_cast<SteeringController*>(m_topology->GetCircuitControl());
    auto* phases = controller
                       ? controller->SteerByPhase(*m_carrier, m_topology->GetShape().baseRoundTrip)
                       : nullptr;
    if (phases)
    {
        // Jobs that wait for hosts get their circuits on demand.
        ForeseePhases(*phases, m_scheduler->QueuesJobs() ? decltype(m_jobs)() : m_jobs, *m_results);
    }
    m_replay =
        std::make_unique<Replay>(m_topology, phases ? *phases : static_cast<Carrier&>(*m_carrier));
    // The ranks and the transport point to the replay, so it has to last as long as they do.
    Simulator::ScheduleDestroy(&Experiment::Dispose, Ptr(this));
    m_scheduler->Install(m_topology, *m_replay);
    if (auto* control = m_topology->GetCircuitControl())
    {
        control->SetWatch({[this] { return m_replay->GetWaitingSince(); },
                           [this](const std::string& reason) { m_replay->NotifyFailure(reason); }});
    }
}

Outcome
Experiment::Run()
{
    if (m_hasRun)
    {
        throw InputError("experiment", "it has run already; create another");
    }
    Install();
    m_hasRun = true;
    m_replay->SetProgressCallback(m_progress);
    auto outcome = m_replay->Run(m_timeLimit);
    Report(outcome);
    m_finished(outcome);
    return outcome;
}

void
Experiment::Report(const Outcome& outcome)
{
    auto& summary = m_results->GetSummary();
    summary["schema_version"] = 1;
    summary["seed"] = detail::GetRunNumber(m_seed);
    summary["completed"] = outcome.completed;
    summary["completion_time_s"] = outcome.completed ? Json(outcome.end) : Json();
    summary["reason"] = outcome.completed ? Json() : Json(outcome.reason);
    summary["end_time_s"] = outcome.end;
    summary["topology"] = GetComponentName(m_topology);
    summary["transport"] = GetComponentName(m_transport);
    summary["hosts"] = m_topology->GetHosts().GetN();
    m_replay->Report(outcome);
    m_scheduler->Report(outcome.end);
    m_carrier->Report(*m_results);
    const auto duration = outcome.end - m_replay->GetFirstStart();
    m_topology->GetLinks().SetFirstStart(m_replay->GetFirstStart());
    m_topology->Report(outcome.end);

    // Where there is no time or no traffic to divide by, the figures come out as null.
    const auto power = m_topology->GetPowerUse(outcome.end);
    const double seconds = ToSeconds(duration);
    const double bits = 8 * static_cast<double>(m_replay->GetNetworkBytes());
    summary["static_power_w"] = power.staticWatts;
    summary["dynamic_power_w"] = power.dynamicJoules / seconds;
    summary["static_energy_per_bit_j"] = power.staticWatts * seconds / bits;
    summary["dynamic_energy_per_bit_j"] = power.dynamicJoules / bits;
    PowerMeter meter;
    m_topology->MeasurePower(meter, outcome.end);
    summary["power_w"] = meter.GetMeanWatts(duration);
    GetFactories().Create<CostModel>()->Report(m_topology->GetLinks(), *m_results);
    for (const auto& attribute : GetFactories().GetUnused())
    {
        m_results->WarnOfIdle(attribute, "this run made no part that reads it");
    }
    m_results->Write();
}

} // namespace ns3::photonic

// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_JOB_SURVEY_H
#define PHOTONIC_JOB_SURVEY_H

#include "photonic-job.h"

#include <bitset>

namespace ns3::photonic
{

/// What a job will do, found by reading its programs through without simulating.
struct JobSurvey
{
    double messages{0}; ///< With collectives expanded.
    double bytes{0};    ///< In those messages.
    uint64_t pairs{0};  ///< Of different hosts of which one sends to the other.
    uint32_t hosts{0};  ///< That have a rank.
    double memory{0};   ///< Roughly, the bytes that the replay itself takes.
    /// For flows that start at set times: the share of its hosts' rate that they ask for.
    std::optional<double> offeredLoad;
    double seconds{0};              ///< From the job's start to that of its last such flow.
    std::vector<HostDemand> demand; ///< If asked for: the bytes between different hosts.

    double firstSeconds{0};   ///< From the job's start to that of its first such flow.
    double computeSeconds{0}; ///< The most that a rank computes on its first lane.
    double sendSeconds{0};    ///< The longest that a host needs to send its bytes.
    double networkBytes{0};   ///< Between different hosts.
    double localMessages{0};  ///< Within a host.
    uint64_t mostMessages{0}; ///< That one rank sends.
    bool computes{false};     ///< Whether any rank does.
    bool sleeps{false};       ///< Whether anything waits for a set time.
    std::bitset<COLLECTIVE_KINDS> collectives; ///< The kinds that are called.
    /// By rank, for those whose wildcard receives compete with others.
    std::map<uint32_t, SpareMessages> spareMessages;
    double shareRead{1}; ///< For a watcher: roughly, how much of the job these figures cover.
};

/// Is shown the survey as it grows, with the share of the job that it stands for, which is 1 until
/// enough is read to tell. It may throw.
using SurveyWatcher = std::function<void(const JobSurvey&, double)>;

/**
 * @param job a prepared job
 * @param shape the network
 * @param wantsDemand whether to fill in the demand
 * @param watcher called now and then, if it is set
 * @return the survey
 * @throws InputError for an operation that cannot be run, or a job beyond the limits
 */
JobSurvey SurveyJob(const Job& job,
                    const Topology::Shape& shape,
                    bool wantsDemand,
                    const SurveyWatcher& watcher = {});

} // namespace ns3::photonic

#endif // PHOTONIC_JOB_SURVEY_H

// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_JOB_WARNINGS_H
#define PHOTONIC_JOB_WARNINGS_H

#include "ns3/photonic-job-survey.h"

namespace ns3::photonic::detail
{

/// What can be said against jobs once they are surveyed.
class JobWarnings
{
  public:
    /// @param isMix whether the jobs are a stream's mix @param usesEstimates see SchedulingPolicy
    JobWarnings(bool isMix, bool usesEstimates);

    /// Take note of the job of this number.
    void Add(size_t number, const Job& job, const JobSurvey& survey);
    /// Warn of jobs that leave the network idle, and of keys that have no effect.
    void Give(Results& results) const;

  private:
    /// An attribute that a job or its pattern has, and does not read.
    struct Idle
    {
        size_t job;          ///< The job's number.
        const Object* owner; ///< The job or its pattern.
        std::string why;     ///< For the user.
    };

    /// Note the attributes that a job does not read.
    void AddIdle(size_t number, const Job& job, const JobSurvey& survey);
    /// @return whether a job that reads an attribute has it set
    bool TakesEffect(const std::string& attribute, const std::vector<Idle>& idle) const;

    bool m_isMix;                                    ///< Whether the jobs are a stream's mix.
    bool m_usesEstimates;                            ///< Whether the policy does.
    std::map<size_t, const Job*> m_jobs;             ///< By number.
    std::map<std::string, std::vector<Idle>> m_idle; ///< By attribute, in the order of the jobs.
    std::vector<std::string> m_warnings;             ///< Of single jobs.
    double m_messages{0};                            ///< Of all jobs.
    double m_localMessages{0};                       ///< Those within a host.
};

/// @return the name of the attribute that chooses a collective's algorithm
std::string GetAlgorithmAttribute(CollectiveKind kind);

} // namespace ns3::photonic::detail

#endif // PHOTONIC_JOB_WARNINGS_H

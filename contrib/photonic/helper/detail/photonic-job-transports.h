// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_JOB_TRANSPORTS_H
#define PHOTONIC_JOB_TRANSPORTS_H

#include "ns3/photonic-transport.h"

#include <optional>
#include <string>
#include <vector>

namespace ns3::photonic
{

/// What a job asks of the network.
struct JobService
{
    std::string transport;           ///< A kind of transport, or "auto" for the experiment's.
    std::optional<uint8_t> priority; ///< That of its frames, unless the transport chooses.
};

/**
 * @param transport the experiment's, which has its settings; other kinds keep their defaults
 * @param jobs by the number that their transfers carry
 * @return a transport that gives each job what it asks for, and knows which settings of ports and
 *         switches the jobs leave idle; the same one, if there is nothing of that to do
 * @throws InputError if the kinds cannot share a network
 */
Ptr<Transport> CombineTransports(Ptr<Transport> transport, const std::vector<JobService>& jobs);

} // namespace ns3::photonic

#endif // PHOTONIC_JOB_TRANSPORTS_H

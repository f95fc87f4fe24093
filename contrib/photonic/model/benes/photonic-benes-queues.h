// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_BENES_QUEUES_H
#define PHOTONIC_BENES_QUEUES_H

#include "ns3/photonic-ethernet-device.h"

#include <array>
#include <list>
#include <vector>

namespace ns3::photonic
{

/// What waits to cross a Benes switch: a whole message, or one Ethernet frame.
struct BenesFlow
{
    uint64_t bytes;       ///< Still to send.
    uint64_t transfer;    ///< A message's id.
    EthernetFrame frame;  ///< Its packet is null for a message.
    double arrival{0};    ///< When it came, in the byte times of a port.
    uint64_t order{0};    ///< Its place among all arrivals, which BenesQueues gives it.
    bool hasBegun{false}; ///< Whether some of it has been sent.
};

/// An output that an input has flows for.
struct BenesRequest
{
    uint32_t output; ///< The output.
    uint64_t order;  ///< The place of its oldest flow among all arrivals.
    double arrival;  ///< When that flow came, in the byte times of a port.
};

/// Why a flow was refused while its input was free.
enum class BenesRefusal : uint8_t
{
    FABRIC, ///< Its output was free too, but no path was.
    OUTPUT, ///< Another input had its output.
};

/**
 * @ingroup photonic
 * A queue at every input for every output, and the count of flows that were ever refused.
 */
class BenesQueues
{
  public:
    /// @param ports the radix
    explicit BenesQueues(uint32_t ports);

    /// Add a flow behind the others of its pair.
    void Push(uint32_t input, uint32_t output, BenesFlow flow);
    /// @return the oldest flow of a pair, or null
    const BenesFlow* Peek(uint32_t input, uint32_t output) const;
    /// Take bytes of a pair's oldest flow. It keeps its place until it has none left.
    void Take(uint32_t input, uint32_t output, uint64_t bytes);

    /// @return whether nothing waits
    bool IsEmpty() const;

    /// @return the outputs that an input has flows for, oldest first
    const std::vector<BenesRequest>& GetRequests(uint32_t input) const
    {
        return m_requests[input];
    }

    /// @return the bytes that wait at an input
    uint64_t GetInputBacklog(uint32_t input) const;
    /// @return the bytes that wait for an output
    uint64_t GetOutputBacklog(uint32_t output) const;

    /// Note a refusal of those waiting flows of a pair whose order is below a bound.
    void Refuse(uint32_t input, uint32_t output, BenesRefusal cause, uint64_t bound = UINT64_MAX);
    /// @return the share of all flows so far that were ever refused for a cause; 0 without flows
    double GetRefusedShare(BenesRefusal cause) const;

  private:
    /// The flows of one input for one output.
    struct Queue
    {
        std::list<BenesFlow> flows;             ///< Oldest first.
        std::array<uint64_t, 2> refusedBelow{}; ///< By cause: flows of lower order were refused.
    };

    uint32_t m_ports;                                  ///< The radix.
    std::vector<Queue> m_queues;                       ///< By input, then by output.
    std::vector<std::vector<BenesRequest>> m_requests; ///< By input.
    std::vector<uint64_t> m_inputBacklogs;             ///< By input.
    std::vector<uint64_t> m_outputBacklogs;            ///< By output.
    uint64_t m_arrivals{0};                            ///< The flows so far.
    uint64_t m_departures{0};                          ///< Those that have left.
    std::array<uint64_t, 2> m_refused{};               ///< By cause, of those that have left.
};

} // namespace ns3::photonic

#endif // PHOTONIC_BENES_QUEUES_H

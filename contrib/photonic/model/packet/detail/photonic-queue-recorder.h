// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_QUEUE_RECORDER_H
#define PHOTONIC_QUEUE_RECORDER_H

#include "ns3/photonic-ethernet-port.h"
#include "ns3/photonic-results.h"

#include <vector>

namespace ns3::photonic
{

/**
 * The length of ports' queues over time, in bounded memory and without events. It keeps the
 * longest, the mean and the last length within each stretch of time; when a run outgrows the
 * stretches, neighbours are merged.
 */
class QueueRecorder
{
  public:
    /// Record some ports, if the results ask for it. The recorder has to outlive the run.
    void Start(const std::vector<Ptr<EthernetPort>>& ports, const Results& results);
    /// A link's queue has a new length. The times of one link do not fall.
    void Add(uint32_t link, Ticks time, uint64_t bytes);
    /// Write queues.csv, and the longest queue at any switch into the summary.
    void Report(Results& results);

  private:
    /// A stretch of time in which a queue changed.
    struct Stretch
    {
        uint64_t number; ///< Its start, in widths.
        uint64_t peak;   ///< The longest that the queue was.
        uint64_t last;   ///< Its length at the end.
        Ticks changedAt; ///< When it got that length.
        double area;     ///< Its length integrated over time, from the run's start until then.

        /// @return the area until a later time, before the next change
        double GetArea(Ticks time) const;
    };

    /// Add a stretch to those of a link, or merge it with the last.
    static void Append(std::vector<Stretch>& stretches, const Stretch& stretch);

    std::vector<Ptr<EthernetPort>> m_ports;    ///< Those given to Start.
    std::vector<std::vector<Stretch>> m_links; ///< By link; empty unless recording.
    uint32_t m_shift{0};                       ///< The logarithm of a stretch's width.
};

} // namespace ns3::photonic

#endif // PHOTONIC_QUEUE_RECORDER_H

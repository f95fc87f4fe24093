// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_SEQUENCE_LOG_H
#define PHOTONIC_TCP_SEQUENCE_LOG_H

#include "ns3/photonic-table.h"
#include "ns3/simulator.h"

#include <optional>
#include <string_view>
#include <unordered_map>

namespace ns3::photonic
{

/**
 * Writes sequence.csv: every retransmission and timeout, the send and the acknowledgement before
 * each, the acknowledgements of a repair, and otherwise one in eight. A sender is known by its
 * address.
 */
class TcpSequenceLog
{
  public:
    /// @param table where the rows go
    explicit TcpSequenceLog(Table& table)
        : m_table(table)
    {
    }

    /// Note a segment, by the sequence number of its first byte.
    void Send(const void* sender,
              std::pair<uint32_t, uint32_t> hosts,
              uint32_t sequence,
              uint32_t length,
              bool isRepeat)
    {
        auto& flow = m_flows[sender];
        // New data that does not follow on belongs to a later sender at the same address.
        if (flow.sent == 0 || (!isRepeat && flow.Locate(sequence) != flow.sent))
        {
            flow = {hosts, m_count++, sequence};
        }
        if (isRepeat)
        {
            NoteLoss(flow, "retransmit", flow.Locate(sequence));
            return;
        }
        Thin(flow, flow.sends, flow.sent, false);
        flow.sent += length;
    }

    /// Note an acknowledgement of new data.
    void Acknowledge(const void* sender, uint32_t sequence)
    {
        const auto found = m_flows.find(sender);
        if (found != m_flows.end())
        {
            auto& flow = found->second;
            const int64_t acked = flow.Locate(sequence);
            if (acked > flow.acked && acked <= flow.sent)
            {
                Thin(flow, flow.acks, acked, flow.acked < flow.repairEnd || acked == flow.sent);
                flow.acked = acked;
            }
        }
    }

    /// Note an expiry of the retransmission timer.
    void TimeOut(const void* sender)
    {
        const auto found = m_flows.find(sender);
        if (found != m_flows.end() && found->second.acked < found->second.sent)
        {
            NoteLoss(found->second, "timeout", found->second.acked);
        }
    }

  private:
    static constexpr uint32_t ONE_IN = 8; ///< How far sends and acknowledgements are thinned.

    /// Events of one kind, of which not all are written.
    struct Series
    {
        std::string_view event;                           ///< Their name.
        uint32_t count{0};                                ///< How many there have been.
        std::optional<std::pair<Time, int64_t>> latest{}; ///< The last, if it is not written.
    };

    /// What is known of a sender. Positions count from its first byte.
    struct Flow
    {
        std::pair<uint32_t, uint32_t> hosts; ///< The source and the destination.
        uint64_t number{0};                  ///< The column `connection`.
        uint32_t origin{0};                  ///< The sequence number of its first byte.
        int64_t sent{0};                     ///< The end of what it has sent.
        int64_t acked{0};                    ///< The end of what is acknowledged.
        int64_t repairEnd{0};                ///< What it had sent at its latest loss.
        Series sends{"send"};                ///< Its new segments.
        Series acks{"ack"};                  ///< Its acknowledgements.

        /// @return the position of a sequence number, which wraps
        int64_t Locate(uint32_t sequence) const
        {
            return sent + static_cast<int32_t>(sequence - origin - static_cast<uint32_t>(sent));
        }
    };

    /// Write an event if it is wanted or its turn has come, and else remember it.
    void Thin(const Flow& flow, Series& series, int64_t position, bool isWanted)
    {
        series.latest = {Simulator::Now(), position};
        if (series.count++ % ONE_IN == 0 || isWanted)
        {
            Flush(flow, series);
        }
    }

    /// Write the latest event of a series, unless that is done.
    void Flush(const Flow& flow, Series& series)
    {
        if (series.latest)
        {
            Write(flow, series.latest->first, series.event, series.latest->second);
            series.latest.reset();
        }
    }

    /// Write a retransmission or a timeout, after what led up to it.
    void NoteLoss(Flow& flow, std::string_view event, int64_t position)
    {
        Flush(flow, flow.sends);
        Flush(flow, flow.acks);
        Write(flow, Simulator::Now(), event, position);
        flow.repairEnd = flow.sent;
    }

    /// Write a row.
    void Write(const Flow& flow, const Time& time, std::string_view event, int64_t position)
    {
        m_table.Add(time, flow.hosts.first, flow.hosts.second, flow.number, event, position);
    }

    Table& m_table;                                ///< Where the rows go.
    std::unordered_map<const void*, Flow> m_flows; ///< By sender.
    uint64_t m_count{0};                           ///< The flows so far.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TCP_SEQUENCE_LOG_H

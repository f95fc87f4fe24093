// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_LINK_RECORDER_H
#define PHOTONIC_LINK_RECORDER_H

#include "photonic-binned-series.h"
#include "photonic-results.h"

#include <optional>
#include <string>
#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * A map of any network, and the load on its simplex links.
 */
class LinkRecorder
{
  public:
    /**
     * @param kind such as "host" or "tor"; hosts are added first, so that they keep their numbers
     * @param level its height in a drawing, 0 for hosts
     * @param group its pod or group, or -1
     * @return the node's number
     */
    uint32_t AddNode(const std::string& kind, uint32_t level, int32_t group);

    /**
     * @param layer the class of links that it is summed with, such as "tor-agg"
     * @param source the node that transmits
     * @param target the node that receives
     * @param rate its capacity
     * @param ocs the circuit switch that it crosses, or -1
     * @return the link's number
     */
    uint32_t AddLink(const std::string& layer,
                     uint32_t source,
                     uint32_t target,
                     DataRate rate,
                     int32_t ocs = -1);

    /// Name a node, which otherwise goes by its kind and a count, as "tor3" or "h0".
    void SetName(uint32_t node, const std::string& name);
    /// Note that a link has another capacity from now on.
    void SetRate(uint32_t link, DataRate rate);
    /// Note that a link now leads to another node.
    void SetTarget(uint32_t link, uint32_t target);

    /// Begin to record over time, if the results ask for it. Call it after the last AddLink.
    void Start(const Results& results);

    /// Note that a link carried bytes from begin to end.
    void Add(uint32_t link, Ticks begin, Ticks end, uint64_t bytes)
    {
        auto& load = m_loads[link];
        load.bytes += bytes;
        load.end = end;
        AddToSeries(link, begin, end, static_cast<double>(bytes));
    }

    /// Add to a link's total alone. With the next two, it does what Add does, in parts.
    void AddBytes(uint32_t link, uint64_t bytes)
    {
        m_loads[link].bytes += bytes;
    }

    /// Spread bytes over time in a layer's series, if that is recorded.
    void AddToLayerSeries(uint32_t layer, Ticks begin, Ticks end, double bytes)
    {
        if (m_byLayer)
        {
            m_byLayer->Add(layer, begin, end, bytes);
        }
    }

    /// Spread bytes over time in a link's series, if that is recorded.
    void AddToLinkSeries(uint32_t link, Ticks begin, Ticks end, double bytes)
    {
        if (m_byLink)
        {
            m_byLink->Add(link, begin, end, bytes);
        }
    }

    /// @return the number of a link's layer
    uint32_t GetLayer(uint32_t link) const
    {
        return m_loads[link].layer;
    }

    /// @return whether each link's load is recorded over time
    bool RecordsLinkSeries() const
    {
        return m_byLink.has_value();
    }

    /// Take back what has been added but is still to be sent, at the links' full rate, at a time.
    void CutOff(Ticks now);

    /// Count utilisation from this time on, which is when the first traffic began.
    void SetFirstStart(Time start);
    /// @return that time, by default 0
    Time GetFirstStart() const;

    /// @return the bytes that a link has carried
    uint64_t GetBytes(uint32_t link) const;
    /// @return the bytes that the links of a layer have carried
    uint64_t GetLayerBytes(const std::string& layer) const;
    /// @return the share of a layer's capacity that was used; NaN if it has no links
    double GetUtilization(const std::string& layer, Time duration) const;

    /// Call `visit(kind of sender, kind of receiver, rate, whether it crosses an OCS)` on each
    /// link.
    template <typename Visitor>
    void ForEachLink(Visitor visit) const
    {
        for (const auto& link : m_links)
        {
            visit(m_nodes[link.source].kind, m_nodes[link.target].kind, link.rate, link.ocs >= 0);
        }
    }

    /// Write the tables, and each layer's utilisation into the summary.
    void Report(Results& results, Time duration);

  private:
    /// A host or a switch.
    struct Place
    {
        std::string kind; ///< See AddNode.
        uint32_t level;   ///< See AddNode.
        int32_t group;    ///< See AddNode.
        std::string name; ///< See SetName; empty if it has none.
    };

    /// What seldom changes about a link.
    struct Link
    {
        uint32_t source; ///< See AddLink.
        uint32_t target; ///< See AddLink.
        int32_t ocs;     ///< See AddLink.
        uint64_t rate;   ///< In bits per second.
    };

    /// A link's rate has changed.
    struct RateChange
    {
        uint32_t link; ///< Which.
        Ticks time;    ///< When.
        double loss;   ///< The old rate less the new.
    };

    /// What Add touches, kept small for the cache's sake.
    struct Load
    {
        uint64_t bytes; ///< Carried so far.
        Ticks end;      ///< Of the last transmission.
        uint32_t layer; ///< An index into m_layers.
    };

    /// Spread bytes over time, in the series that are recorded.
    void AddToSeries(uint32_t link, Ticks begin, Ticks end, double bytes)
    {
        AddToLayerSeries(m_loads[link].layer, begin, end, bytes);
        AddToLinkSeries(link, begin, end, bytes);
    }

    /// @return by link, the bits that it could have carried beyond those of its present rate
    std::vector<double> CountEarlierBits(Time end) const;
    /// Write nodes.csv and links.csv.
    void WriteMap(Results& results, Time duration) const;

    std::vector<Place> m_nodes;            ///< By number.
    std::vector<Link> m_links;             ///< By number.
    std::vector<Load> m_loads;             ///< By link.
    std::vector<RateChange> m_rateChanges; ///< In order.
    Ticks m_firstStart{0};                 ///< See SetFirstStart.
    std::vector<std::string> m_layers;     ///< In order of first use.
    std::optional<BinnedSeries> m_byLayer; ///< Bytes over time, if asked for.
    std::optional<BinnedSeries> m_byLink;  ///< Bytes over time, if asked for.
};

} // namespace ns3::photonic

#endif // PHOTONIC_LINK_RECORDER_H

// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_RESULTS_H
#define PHOTONIC_RESULTS_H

#include "photonic-figures.h"
#include "photonic-table.h"

#include "ns3/object.h"
#include "ns3/photonic-json.h"

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * Where a run's figures go: a summary, and tables in a folder. Without a folder no table is kept.
 * Its attributes say what is worth recording.
 */
class Results : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// What to record.
    struct Options
    {
        bool messages;      ///< A row per message.
        bool timeline;      ///< What each rank did when.
        bool links;         ///< Load per link, and per layer over time.
        bool linkSeries;    ///< Load per link over time.
        bool tcp;           ///< Congestion windows and round-trip times.
        bool pcap;          ///< The frames at each host.
        bool queues{false}; ///< What waits at switch ports over time.
    };

    /// Write into this folder, which is created if need be.
    void SetFolder(const std::string& folder);
    /// @return the folder, or ""
    const std::string& GetFolder() const;
    /// @return what to record: nothing, without a folder
    Options GetOptions() const;
    /// @return the time, from the first start, whose messages the statistics leave out
    Time GetWarmUp() const;

    /// Promise that no code will look at packets, so that a transport need not make real ones.
    void SetUnwatched(bool isUnwatched);
    /// @return whether that was promised
    bool IsUnwatched() const;

    /// @return the summary, which must hold nothing that depends on the machine
    Json& GetSummary();

    /**
     * @param name the file's name without ".csv"
     * @param columns its header
     * @return the table, created on the first call; null without a folder
     */
    Table* GetTable(const std::string& name, std::string_view columns);

    /// @return a table that has a Declaration, created on the first call; null without a folder
    Table* GetTable(const std::string& name);

    /// Add a row to the table of events, at the present time.
    void AddEvent(std::string_view event, std::string_view detail);

    /// Tell the user on standard error and in the summary, once.
    void Warn(const std::string& warning);

    /// @return the warnings so far
    const std::vector<std::string>& GetWarnings() const;

    /**
     * Note that attributes can have no effect in this run, and warn of each that is not at its
     * default, by its scenario key: "network.mtu has no effect: WHY".
     * @param part an object that has them
     * @param attributes their names; if there is none, all that this module gives the object
     * @param why such as "the lossless transport sends no Ethernet frames"
     */
    void WarnIfSet(const Object& part,
                   const std::vector<std::string>& attributes,
                   const std::string& why);

    /// Warn that an attribute, by its full name, has no effect, unless that has been said.
    void WarnOfIdle(const std::string& attribute, const std::string& why);

    /// @return the full names of the attributes that can have no effect, set or not
    const std::set<std::string>& GetIdleAttributes() const;

    /// Close the tables and write summary.json, last and atomically. @throws InputError
    void Write();

  private:
    bool m_messages;                     ///< Whether messages.csv is wanted.
    bool m_timeline;                     ///< Whether timeline.csv is wanted.
    bool m_links;                        ///< Whether the map and its load are wanted.
    bool m_linkSeries;                   ///< Whether link_series.csv is wanted.
    bool m_tcp;                          ///< Whether tcp.csv is wanted.
    bool m_pcap;                         ///< Whether captures are wanted.
    bool m_queues;                       ///< Whether queues.csv is wanted.
    Time m_warmUp;                       ///< See GetWarmUp.
    bool m_isUnwatched{false};           ///< Whether no code looks at packets.
    std::set<std::string> m_idle;        ///< The attributes that can have no effect.
    std::set<std::string> m_idleAndSet;  ///< Those that were warned of.
    std::string m_folder;                ///< The folder, or "".
    Json m_summary{Json::Object()};      ///< The summary.
    std::vector<std::string> m_warnings; ///< The warnings so far.
    std::map<std::string, std::unique_ptr<Table>> m_tables; ///< The open tables.
};

} // namespace ns3::photonic

#endif // PHOTONIC_RESULTS_H

// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_RESULTS_H
#define PHOTONIC_RESULTS_H

#include "photonic-table.h"

#include "ns3/object.h"
#include "ns3/photonic-json.h"

#include <map>
#include <memory>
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
        bool messages;   ///< A row per message.
        bool timeline;   ///< What each rank did when.
        bool links;      ///< Load per link, and per layer over time.
        bool linkSeries; ///< Load per link over time.
        bool tcp;        ///< Congestion windows and round-trip times.
        bool pcap;       ///< The frames at each host.
    };

    /// Write into this folder, which is created if need be.
    void SetFolder(const std::string& folder);
    /// @return the folder, or ""
    const std::string& GetFolder() const;
    /// @return what to record: nothing, without a folder
    Options GetOptions() const;

    /// @return the summary, which must hold nothing that depends on the machine
    Json& GetSummary();

    /**
     * @param name the file's name without ".csv"
     * @param columns its header
     * @return the table, created on the first call; null without a folder
     */
    Table* GetTable(const std::string& name, std::string_view columns);

    /// Add a row to the table of events, at the present time.
    void AddEvent(std::string_view event, std::string_view detail);

    /// Tell the user on standard error and in the summary, once.
    void Warn(const std::string& warning);

    /// Close the tables and write summary.json, last and atomically. @throws InputError
    void Write();

  private:
    bool m_messages;                                        ///< See Options.
    bool m_timeline;                                        ///< See Options.
    bool m_links;                                           ///< See Options.
    bool m_linkSeries;                                      ///< See Options.
    bool m_tcp;                                             ///< See Options.
    bool m_pcap;                                            ///< See Options.
    std::string m_folder;                                   ///< The folder, or "".
    Json m_summary{Json::Object()};                         ///< The summary.
    std::vector<std::string> m_warnings;                    ///< The warnings so far.
    std::map<std::string, std::unique_ptr<Table>> m_tables; ///< The open tables.
};

} // namespace ns3::photonic

#endif // PHOTONIC_RESULTS_H

// SPDX-License-Identifier: GPL-2.0-only

#include "detail/photonic-network-file.h"

#include "ns3/photonic-input-error.h"
#include "ns3/string.h"

#include <charconv>
#include <fstream>
#include <unordered_map>
#include <utility>

namespace ns3::photonic
{

namespace
{

/// Adds the records of a network file to a graph, one by one.
class NetworkFileReader
{
  public:
    NetworkFileReader(std::string path, uint32_t mostHosts)
        : m_path(std::move(path)),
          m_mostHosts(mostHosts)
    {
    }

    NetworkFile Read()
    {
        std::ifstream file(m_path);
        if (!file)
        {
            throw InputError(m_path, "cannot be read");
        }
        const std::string heading = "photonic-network\t1\n";
        std::string text(heading.size(), ' ');
        file.read(text.data(), static_cast<std::streamsize>(text.size()));
        if (text != heading)
        {
            throw InputError(m_path,
                             "is not a network in the plain form, version 1; convert it with "
                             "`photonic trace network FILE --out PLAIN`");
        }
        m_graph.SetSource(m_path);
        while (std::getline(file, text) && text != "end")
        {
            ++m_ownLine;
            ReadRecord(SplitString(text, "\t"));
        }
        if (text != "end")
        {
            throw InputError(m_path, "is cut short: it has no last line \"end\"");
        }
        return {std::move(m_graph), std::move(m_warnings)};
    }

  private:
    using Fields = std::vector<std::string>;

    /// A name's node or OCS.
    struct End
    {
        uint32_t number;
        bool isOcs;
    };

    /// Where a pair of ends was first linked.
    struct FirstLink
    {
        uint64_t rate;
        uint32_t line;
        bool isAscending;
    };

    /// Refuse the plain file itself.
    [[noreturn]] void RefuseForm(const std::string& cause) const
    {
        throw InputError(m_path + ": line " + std::to_string(m_ownLine), cause);
    }

    /// Refuse what the user's own file says.
    template <typename... Pieces>
    [[noreturn]] void Refuse(const Pieces&... cause) const
    {
        throw InputError(m_graph.GetPlace(m_line), cause...);
    }

    uint64_t ToNumber(const std::string& text) const
    {
        uint64_t number = 0;
        const char* last = text.data() + text.size();
        if (const auto [end, error] = std::from_chars(text.data(), last, number);
            end != last || error != std::errc())
        {
            RefuseForm("\"" + text + "\" is not a whole number");
        }
        return number;
    }

    /// @return the value of a key of this record, which is used up
    std::optional<std::string> TakeText(const std::string& key)
    {
        const auto entry = m_values.extract(key);
        return entry ? std::optional(entry.mapped()) : std::nullopt;
    }

    std::optional<uint64_t> TakeNumber(const std::string& key)
    {
        const auto text = TakeText(key);
        return text ? std::optional(ToNumber(*text)) : std::nullopt;
    }

    std::optional<Time> TakeTime(const std::string& name)
    {
        const auto picoseconds = TakeNumber(name + "_ps");
        if (picoseconds > 1'000'000'000'000)
        {
            Refuse("the ", name, " must be at most 1 s");
        }
        return picoseconds ? std::optional(PicoSeconds(*picoseconds)) : std::nullopt;
    }

    void ReadRecord(const Fields& fields)
    {
        const auto& kind = fields.at(0);
        if ((kind == "source" || kind == "warn") && fields.size() == 2)
        {
            kind == "warn" ? m_warnings.push_back(fields[1]) : m_graph.SetSource(fields[1]);
            return;
        }
        const size_t firstValue = kind == "link" ? 4 : 3;
        if (fields.size() < firstValue ||
            (kind != "link" && kind != "host" && kind != "switch" && kind != "ocs"))
        {
            RefuseForm("is no record of a network");
        }
        m_line = ToNumber(fields[1]);
        for (size_t field = firstValue; field < fields.size(); ++field)
        {
            const size_t equals = fields[field].find('=');
            m_values[fields[field].substr(0, equals)] = fields[field].substr(equals + 1);
        }
        kind == "link" ? ReadLink(fields[2], fields[3]) : ReadNode(kind, fields[2]);
        if (!m_values.empty())
        {
            RefuseForm("a " + kind + " has no \"" + m_values.begin()->first + "\"");
        }
    }

    void ReadNode(const std::string& kind, const std::string& name)
    {
        End end{m_graph.GetHostCount(), kind == "ocs"};
        if (end.isOcs)
        {
            end.number = m_graph.AddOcs();
            m_graph.GetOcs(end.number).name = name;
            m_graph.GetOcs(end.number).line = m_line;
        }
        else if (kind == "switch")
        {
            end.number = m_graph.AddSwitch(TakeText("kind").value_or(kind));
        }
        else if (end.number == m_mostHosts)
        {
            Refuse("the network has more than ", m_mostHosts, " hosts");
        }
        else
        {
            m_graph.AddHosts(1);
            m_graph.GetNode(end.number).forwards = TakeNumber("forwards").value_or(0) != 0;
        }
        if (!m_ends.emplace(name, end).second)
        {
            Refuse(name, " is the name of two nodes");
        }
        if (!end.isOcs)
        {
            ReadLabels(m_graph.GetNode(end.number), name);
        }
    }

    void ReadLabels(NetworkGraph::Node& node, const std::string& name)
    {
        node.name = name;
        node.line = m_line;
        for (const auto& [key, label] : {std::pair("pod", &node.pod),
                                         std::pair("rack", &node.rack),
                                         std::pair("server", &node.server),
                                         std::pair("rail", &node.rail)})
        {
            const auto number = TakeNumber(key);
            if (number > 1'000'000'000U)
            {
                Refuse("the ", key, " of ", name, " must be at most 1,000,000,000");
            }
            *label = number ? static_cast<int32_t>(*number) : -1;
        }
        if (const auto latency = TakeTime("latency"))
        {
            node.latency = latency->GetTimeStep();
        }
    }

    End FindEnd(const std::string& name) const
    {
        const auto found = m_ends.find(name);
        if (found == m_ends.end())
        {
            Refuse("there is no node ", name);
        }
        return found->second;
    }

    void ReadLink(const std::string& nameOfA, const std::string& nameOfB)
    {
        constexpr size_t MOST_LINKS = 1 << 21;
        auto a = FindEnd(nameOfA);
        auto b = FindEnd(nameOfB);
        if (++m_links > MOST_LINKS)
        {
            Refuse("the network has more than ", MOST_LINKS, " links");
        }
        if (nameOfA == nameOfB)
        {
            Refuse(nameOfA, " is linked to itself");
        }
        if (a.isOcs && b.isOcs)
        {
            Refuse("two OCSs cannot be linked, as ", nameOfA, " and ", nameOfB, " are");
        }
        LinkSpec link{{}, TakeTime("delay"), TakeText("layer").value_or("")};
        const auto rate = TakeNumber("rate_bps");
        if (rate)
        {
            link.rate = *rate;
        }
        if (rate && !NetworkGraph::IsRate(*rate))
        {
            Refuse("the rate must be from 1 kb/s to 100 Tb/s");
        }
        const auto& [lower, upper] = std::minmax(nameOfA, nameOfB);
        const auto first = m_firstLinks
                               .try_emplace(lower + '\t' + upper,
                                            FirstLink{rate.value_or(0), m_line, nameOfA < nameOfB})
                               .first;
        if (first->second.rate != rate.value_or(0))
        {
            Refuse("the link between ",
                   nameOfA,
                   " and ",
                   nameOfB,
                   " is named twice with different rates",
                   first->second.line == 0
                       ? ""
                       : ", first in line " + std::to_string(first->second.line));
        }
        if (first->second.isAscending != (nameOfA < nameOfB) &&
            !std::exchange(m_hasOpposites, true))
        {
            m_warnings.push_back(m_graph.GetPlace(m_line) + ": " + nameOfA + " and " + nameOfB +
                                 " are linked in both orders, which makes parallel links; every "
                                 "link is duplex, so list it once if that is not meant");
        }

        if (a.isOcs)
        {
            std::swap(a, b);
        }
        const size_t firstPort = m_graph.GetPorts().size();
        b.isOcs ? m_graph.Attach(a.number, b.number, link)
                : m_graph.Connect(a.number, b.number, link);
        const PortBuffers buffers{TakeNumber("queue_size"), TakeNumber("ecn_threshold")};
        for (size_t port = firstPort; port < m_graph.GetPorts().size(); ++port)
        {
            if ((buffers.queueSize || buffers.ecnThreshold) &&
                m_graph.GetPorts()[port].node >= m_graph.GetHostCount())
            {
                m_graph.SetBuffers(port, buffers);
            }
        }
    }

    std::string m_path;
    uint32_t m_mostHosts;
    uint64_t m_ownLine{1};
    uint32_t m_line{0};
    size_t m_links{0};
    bool m_hasOpposites{false};
    std::map<std::string, std::string> m_values;
    std::unordered_map<std::string, End> m_ends;
    std::unordered_map<std::string, FirstLink> m_firstLinks;
    NetworkGraph m_graph;
    std::vector<std::string> m_warnings;
};

} // namespace

NetworkFile
ReadNetworkFile(const std::string& path, uint32_t mostHosts)
{
    return NetworkFileReader(path, mostHosts).Read();
}

} // namespace ns3::photonic

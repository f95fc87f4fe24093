// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-connection.h"

#include "ns3/integer.h"
#include "ns3/log.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-json.h"
#include "ns3/photonic-results.h"
#include "ns3/photonic-steering-policy.h"
#include "ns3/rng-seed-manager.h"
#include "ns3/simulator.h"

namespace ns3::photonic
{

NS_LOG_COMPONENT_DEFINE("PhotonicPythonPolicy");

/**
 * A scenario's `steering.policy = "FILE.py:FUNCTION"`. The function runs in another process, for
 * which ns3_photonic/running/_policy_server.py forks when it is passed a Connection.
 *
 * The first request is five texts: Code, Source, Function, Parameters and the run number. Each
 * later one is a problem in five parts: its scalars, its OCSs, the present circuits, its matrices,
 * and its islands and nodes. Scalars and matrices are doubles. A table is uint32_t numbers: each
 * row's length, and then the row.
 *
 * An answer is a method's name, some circuits, and a warning or nothing. Without a name the
 * circuits are the policy's choice. With one, the policy has called that method of the problem, and
 * the next request is the result.
 */
class PythonPolicy : public SteeringPolicy
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    void Check(const SteeringProblem& problem) const override;
    void CheckSettings(const SteeringProblem& problem, Results& results) const override;
    Circuits Solve(const SteeringProblem& problem) override;

  private:
    /// Have the function loaded, unless that is done.
    void Connect() const;
    /// @return the answer to a request
    std::vector<std::string> Ask(const std::vector<std::string_view>& request) const;

    int32_t m_socket;                                       ///< Where the server takes connections.
    std::string m_code;                                     ///< The prepared copy of the code.
    std::string m_source;                                   ///< The user's file.
    std::string m_function;                                 ///< The function's name.
    std::string m_parameters;                               ///< Its keyword arguments, as JSON.
    mutable std::optional<detail::Connection> m_connection; ///< After Connect.
    mutable Results* m_results{nullptr}; ///< Where warnings go, after CheckSettings.
    mutable std::string m_warning;       ///< The last warning.
};

NS_OBJECT_ENSURE_REGISTERED(PythonPolicy);

namespace
{

constexpr auto POLICY_KEY = "steering.policy";

template <typename Number>
std::string_view
AsBytes(const std::vector<Number>& numbers)
{
    return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

void
AppendRow(IntList& table, const IntList& row)
{
    table.push_back(row.size());
    table.insert(table.end(), row.begin(), row.end());
}

void
AppendMatrix(std::vector<double>& numbers, const PodMatrix& matrix, size_t pods)
{
    const auto end = numbers.size() + pods * pods;
    for (const auto& row : matrix)
    {
        numbers.insert(numbers.end(), row.begin(), row.end());
    }
    numbers.resize(end);
}

IntTable
UnpackTable(const std::string& bytes)
{
    IntTable table;
    for (size_t at = 0; at < bytes.size();)
    {
        uint32_t length = 0;
        at += bytes.copy(reinterpret_cast<char*>(&length), sizeof(length), at);
        auto& row = table.emplace_back(length);
        at += bytes.copy(reinterpret_cast<char*>(row.data()), length * sizeof(uint32_t), at);
    }
    return table;
}

/// @return what CountLinks or FindIslands gives for the circuits of the first OCSs, or of all
std::vector<double>
CallMethod(const SteeringProblem& problem, const std::string& method, const Circuits& circuits)
{
    auto whole = circuits;
    for (size_t ocs = whole.size(); ocs < problem.current.size(); ++ocs)
    {
        whole.push_back(problem.current[ocs]);
    }
    problem.CheckMatchings(whole, "steering.policy's argument to " + method);
    if (method == "FindIslands")
    {
        const auto islands = problem.FindIslands(circuits);
        return {islands.begin(), islands.end()};
    }
    std::vector<double> links;
    AppendMatrix(links, problem.CountLinks(circuits), problem.pods);
    return links;
}

} // namespace

TypeId
PythonPolicy::GetTypeId()
{
    static TypeId tid =
        MakeComponentTypeId<PythonPolicy, SteeringPolicy>("PythonPolicy")
            .AddAttribute("Socket",
                          "The file descriptor at which the Python package takes connections.",
                          IntegerValue(-1),
                          MakeIntegerAccessor(&PythonPolicy::m_socket),
                          MakeIntegerChecker<int32_t>(-1))
            .AddAttribute("Code",
                          "The path of the code, as the Python package has prepared it.",
                          StringValue(""),
                          MakeStringAccessor(&PythonPolicy::m_code),
                          MakeStringChecker())
            .AddAttribute("Source",
                          "The path of the user's file.",
                          StringValue(""),
                          MakeStringAccessor(&PythonPolicy::m_source),
                          MakeStringChecker())
            .AddAttribute("Function",
                          "The name of the function.",
                          StringValue(""),
                          MakeStringAccessor(&PythonPolicy::m_function),
                          MakeStringChecker())
            .AddAttribute("Parameters",
                          "Its keyword arguments, as a JSON object.",
                          StringValue("{}"),
                          MakeStringAccessor(&PythonPolicy::m_parameters),
                          MakeStringChecker());
    return tid;
}

void
PythonPolicy::Check(const SteeringProblem&) const
{
    Connect();
}

void
PythonPolicy::CheckSettings(const SteeringProblem&, Results& results) const
{
    m_results = &results;
    if (!m_warning.empty())
    {
        results.Warn(m_warning);
    }
}

void
PythonPolicy::Connect() const
{
    if (m_connection)
    {
        return;
    }
    NS_LOG_INFO("loading " << m_function << " of " << m_source);
    {
        // Our copy of the far end has to go, or we would not notice its process dying.
        auto [near, far] = detail::Connection::MakePair();
        if (!far.PassThrough(m_socket))
        {
            throw InputError(POLICY_KEY, "the process for policies in Python is not running");
        }
        m_connection.emplace(std::move(near));
    }
    Ask({m_code, m_source, m_function, m_parameters, std::to_string(RngSeedManager::GetRun())});
}

std::vector<std::string>
PythonPolicy::Ask(const std::vector<std::string_view>& request) const
{
    const auto answer = m_connection->Ask(POLICY_KEY, request, 3);
    if (!answer)
    {
        throw InputError(POLICY_KEY,
                         "the Python process of ",
                         m_function,
                         " crashed or was killed");
    }
    if (const auto& warning = answer->back(); !warning.empty())
    {
        m_warning = warning;
        if (m_results)
        {
            m_results->Warn(warning);
        }
    }
    return *answer;
}

Circuits
PythonPolicy::Solve(const SteeringProblem& problem)
{
    Connect();
    const std::vector<double> scalars{ToSeconds(Simulator::Now()),
                                      static_cast<double>(problem.pods),
                                      static_cast<double>(problem.hasCore),
                                      static_cast<double>(problem.isLive),
                                      static_cast<double>(problem.mayPart)};
    IntList layouts;
    for (const auto& layout : problem.switches)
    {
        AppendRow(layouts, layout.pods);
        AppendRow(layouts, layout.tors);
        AppendRow(layouts, IntList{layout.isDuplex ? 1U : 0U});
        AppendRow(layouts, layout.outputs);
        AppendRow(layouts, layout.deadInputs);
        AppendRow(layouts, layout.deadOutputs);
    }
    IntList current;
    for (const auto& setting : problem.current)
    {
        AppendRow(current, setting);
    }
    std::vector<double> matrices;
    AppendMatrix(matrices, problem.demand, problem.pods);
    AppendMatrix(matrices, problem.staticLinks, problem.pods);
    for (const auto& demand : problem.demandByTor)
    {
        AppendMatrix(matrices, demand, problem.pods);
    }
    IntList places;
    AppendRow(places, problem.fixedIslands);
    for (const auto& nodes : problem.nodes)
    {
        AppendRow(places, nodes);
    }
    auto answer = Ask(
        {AsBytes(scalars), AsBytes(layouts), AsBytes(current), AsBytes(matrices), AsBytes(places)});
    while (!answer[0].empty())
    {
        answer = Ask({AsBytes(CallMethod(problem, answer[0], UnpackTable(answer[1])))});
    }
    return UnpackTable(answer[1]);
}

} // namespace ns3::photonic

// SPDX-License-Identifier: GPL-2.0-only

#ifndef SUPPORT_H
#define SUPPORT_H

#include "ns3/attribute.h"
#include "ns3/callback.h"
#include "ns3/fatal-error.h"
#include "ns3/photonic-steering-policy.h"
#include "ns3/pointer.h"
#include "ns3/simulator.h"

#include <functional>
#include <iostream>
#include <stdexcept>
#include <streambuf>
#include <string>
#include <string_view>

/// What the Python bindings need in C++. cppyy compiles it when it is first used.
namespace ns3::photonic::python
{

/// What ns-3 would have ended the process for.
class FatalError : public std::runtime_error
{
  public:
    using std::runtime_error::runtime_error;

    ~FatalError() override
    {
        // Throwing through the stream marked it as broken.
        std::cerr.clear();
    }
};

/**
 * Stands behind std::cerr. ns-3 has no hook for fatal errors, but each one writes its cause and
 * then NS_FATAL_MSG there just before std::terminate, so this throws instead of writing that.
 */
class FatalTrap : public std::streambuf
{
  public:
    std::streambuf* m_original{nullptr}; ///< Where the text goes on to.

  private:
    std::streamsize xsputn(const char* text, std::streamsize count) override
    {
        const std::string_view piece(text, count);
        if (piece == NS_FATAL_MSG)
        {
            throw FatalError(m_lastLine);
        }
        m_line += piece;
        if (!m_line.empty() && m_line.back() == '\n')
        {
            m_lastLine.assign(m_line, 0, m_line.size() - 1);
            m_line.clear();
        }
        m_original->sputn(text, count);
        return count;
    }

    int_type overflow(int_type code) override
    {
        if (code != traits_type::eof())
        {
            const char character = traits_type::to_char_type(code);
            xsputn(&character, 1);
        }
        return traits_type::not_eof(code);
    }

    int sync() override
    {
        m_original->pubsync();
        return 0;
    }

    std::string m_line;     ///< The line being written.
    std::string m_lastLine; ///< The one before.
};

/// Turn ns-3's fatal errors, aborts and failed assertions into exceptions.
inline void
TrapFatalErrors()
{
    auto* trap = new FatalTrap;
    trap->m_original = std::cerr.rdbuf(trap);
    std::cerr.exceptions(std::ios::badbit);
}

/// Undo TrapFatalErrors, before the interpreter unloads this code.
inline void
ReleaseFatalErrors()
{
    std::cerr.exceptions(std::ios::goodbit);
    delete std::cerr.rdbuf(static_cast<FatalTrap*>(std::cerr.rdbuf())->m_original);
}

/// @return whether an attribute takes the value; some parsers of ns-3 refuse by a fatal error
inline bool
Accepts(Ptr<const AttributeChecker> checker, const AttributeValue& value)
{
    try
    {
        return bool(checker->CreateValidValue(value));
    }
    catch (const FatalError&)
    {
        return false;
    }
}

/// Makes callbacks for a trace source whose signature is the function pointer type `Signature`.
template <typename Signature>
struct Sink;

/// @copydoc Sink
template <typename... Arguments>
struct Sink<void (*)(Arguments...)>
{
    /// @return a callback that calls the function
    static CallbackBase Make(std::function<void(Arguments...)> function)
    {
        return Callback<void, Arguments...>(function);
    }

    /// @return a callback that is also given the path of the source
    static CallbackBase MakeWithContext(std::function<void(std::string, Arguments...)> function)
    {
        return Callback<void, std::string, Arguments...>(function);
    }
};

/// Where a Python policy puts its circuits, since cppyy cannot return them by value.
struct Answer
{
    Circuits circuits; ///< The circuits.
};

/// @return a policy whose function fills in the answer
inline PointerValue
MakePolicy(std::function<void(const SteeringProblem&, Answer*)> solve)
{
    return PointerValue(CreateObject<FunctionPolicy>([solve](const SteeringProblem& problem) {
        Answer answer;
        solve(problem, &answer);
        return answer.circuits;
    }));
}

/// Schedules Python's events, which it knows by number.
struct Events
{
    std::function<void(uint64_t)> run; ///< Runs the event of a number.

    /// @param function runs the event of a number
    explicit Events(std::function<void(uint64_t)> function)
        : run(function)
    {
    }

    /// @return the event, which runs after the delay
    EventId Schedule(const Time& delay, uint64_t number)
    {
        return Simulator::Schedule(delay, [this, number] { run(number); });
    }
};

} // namespace ns3::photonic::python

#endif // SUPPORT_H

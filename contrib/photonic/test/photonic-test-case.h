// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TEST_CASE_H
#define PHOTONIC_TEST_CASE_H

#include "ns3/config.h"
#include "ns3/photonic-input-error.h"
#include "ns3/photonic-units.h"
#include "ns3/rng-seed-manager.h"
#include "ns3/simulator.h"
#include "ns3/test.h"

#include <functional>
#include <initializer_list>

/// Expect a condition, in a Case's function whose parameter is called `test`.
#define EXPECT(condition)                                                                          \
    test.Expect(static_cast<bool>(condition), #condition, "", __FILE__, __LINE__)
/// Expect two printable values to be equal.
#define EXPECT_EQ(actual, wanted) test.ExpectEqual(actual, wanted, #actual, __FILE__, __LINE__)
/// Expect a number to be within a tolerance of another.
#define EXPECT_NEAR(actual, wanted, tolerance)                                                     \
    test.ExpectNear(actual, wanted, tolerance, #actual, __FILE__, __LINE__)
/// Expect a statement to throw an InputError whose message holds a text.
#define EXPECT_INPUT_ERROR(statement, text)                                                        \
    test.ExpectError([&] { statement; }, text, __FILE__, __LINE__)

namespace ns3::photonic
{

/// A test case made from a function. It starts from a clean simulator at picosecond resolution.
class Case : public TestCase
{
  public:
    using Body = std::function<void(Case&)>; ///< What a case does.

    /// @param name what it shows @param body the test
    Case(const std::string& name, Body body)
        : TestCase(name),
          m_body(std::move(body))
    {
    }

    /// See EXPECT.
    void Expect(bool holds, const char* what, const std::string& detail, const char* file, int line)
    {
        if (!holds)
        {
            ReportTestFailure(what, "", "", detail, file, line);
        }
    }

    /// See EXPECT_EQ.
    template <typename T>
    void ExpectEqual(const T& actual,
                     const std::type_identity_t<T>& wanted,
                     const char* what,
                     const char* file,
                     int line)
    {
        if (!(actual == wanted))
        {
            Expect(false, what, InputError("is", actual, ", not ", wanted).what(), file, line);
        }
    }

    /// See EXPECT_NEAR.
    void ExpectNear(double actual,
                    double wanted,
                    double tolerance,
                    const char* what,
                    const char* file,
                    int line)
    {
        if (!(std::abs(actual - wanted) <= tolerance))
        {
            Expect(false, what, InputError("is", actual, ", not ", wanted).what(), file, line);
        }
    }

    /// See EXPECT_INPUT_ERROR.
    void ExpectError(const std::function<void()>& action,
                     const char* text,
                     const char* file,
                     int line)
    {
        std::string message = "nothing was thrown";
        try
        {
            action();
        }
        catch (const InputError& error)
        {
            message = error.what();
        }
        Expect(message.find(text) != std::string::npos, text, message, file, line);
    }

  private:
    void DoRun() override
    {
        UsePicoseconds();
        RngSeedManager::SetRun(1);
        m_body(*this);
        Simulator::Destroy();
        Config::Reset();
    }

    Body m_body; ///< The test.
};

/// A suite of such cases.
class Suite : public TestSuite
{
  public:
    /// @param name the suite's name, "photonic-..." @param cases names and functions
    Suite(const std::string& name, std::initializer_list<std::pair<const char*, Case::Body>> cases)
        : TestSuite(name)
    {
        for (const auto& [caseName, body] : cases)
        {
            AddTestCase(new Case(caseName, body));
        }
    }
};

} // namespace ns3::photonic

#endif // PHOTONIC_TEST_CASE_H

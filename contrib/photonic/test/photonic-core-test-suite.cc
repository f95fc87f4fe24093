// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-test-case.h"

#include "ns3/photonic-attributes.h"
#include "ns3/photonic-binned-series.h"
#include "ns3/photonic-json.h"
#include "ns3/photonic-results.h"
#include "ns3/photonic-schema.h"

namespace ns3::photonic
{

namespace
{

void
ReadsQuantities(Case& test)
{
    EXPECT_EQ(*ParseBytes("100KB"), 100'000);
    EXPECT_EQ(*ParseBytes("1.5 KiB"), 1536);
    EXPECT_EQ(*ParseBytes("unlimited"), UNLIMITED);
    EXPECT_EQ(*ParseTime("86400000000000001ps"), PicoSeconds(86'400'000'000'000'001));
    for (const char* text : {"", "-1B", "5 apples", "nanB", "1e30B"})
    {
        EXPECT(!ParseBytes(text));
    }
    EXPECT(!ParseTime("5"));
    EXPECT((ListText<IntTable>::Parse("1,0; 0,1") == IntTable{{1, 0}, {0, 1}}));
    EXPECT(!ListText<IntList>::Parse("1,,2"));
}

void
BinsKeepTheTotal(Case& test)
{
    BinnedSeries series(2);
    series.Add(1, 3, 3, 7);
    series.Add(1, 0, 1'000'000, 1000);
    double total = 0;
    const auto bins = series.GetBins(1'000'000);
    EXPECT_EQ(bins.back().start + bins.back().width, TimeStep(1'000'000));
    for (const auto& [bin, start, width] : bins)
    {
        total += series.Get(1, bin);
        EXPECT_EQ(series.Get(0, bin), 0);
    }
    EXPECT_NEAR(total, 1007, 1e-9);
    EXPECT_NEAR(series.Get(1, 1), bins[1].width.GetTimeStep() / 1000.0, 1e-9);
}

void
JsonKeepsTextAsText(Case& test)
{
    Json value;
    value["a\"b"].Append("\n\\");
    value["nan"] = std::nan("");
    EXPECT_EQ(value.Dump(), "{\n  \"a\\\"b\": [\n    \"\\u000a\\\\\"\n  ],\n  \"nan\": null\n}");
}

void
RefusesBadSettings(Case& test)
{
    EXPECT_INPUT_ERROR(ApplySettings("record", {{"massages", "true"}}), "record.massages");
    EXPECT_INPUT_ERROR(ApplySettings("record", {{"messages", "maybe"}}), "record.messages");
}

const Suite g_core("photonic-core",
                   {{"reads quantities and lists", ReadsQuantities},
                    {"bins keep the total", BinsKeepTheTotal},
                    {"JSON keeps text as text", JsonKeepsTextAsText},
                    {"refuses bad settings", RefusesBadSettings}});

} // namespace

} // namespace ns3::photonic

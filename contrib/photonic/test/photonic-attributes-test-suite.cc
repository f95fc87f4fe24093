// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-test-case.h"

#include "ns3/double.h"
#include "ns3/photonic-components.h"
#include "ns3/photonic-experiment.h"
#include "ns3/photonic-fat-tree-helper.h"
#include "ns3/photonic-schema.h"

#include <map>
#include <set>

namespace ns3::photonic
{

namespace
{

using Attributes = std::vector<TypeId::AttributeInformation>;

/// @return each class of the module, with its attributes and those of all its parents
std::map<TypeId, Attributes>
ListClasses()
{
    std::map<TypeId, Attributes> classes;
    for (uint16_t index = 0; index < TypeId::GetRegisteredN(); ++index)
    {
        const auto type = TypeId::GetRegistered(index);
        for (auto each = type; type.GetName().starts_with("ns3::photonic::") && each.HasParent();
             each = each.GetParent())
        {
            for (size_t i = 0; i < each.GetAttributeN(); ++i)
            {
                classes[type].push_back(each.GetAttribute(i));
            }
        }
    }
    return classes;
}

/// @return what each attribute that can be given at construction holds, as text
std::map<std::string, std::string>
ReadAll(const Object& object, const Attributes& attributes)
{
    std::map<std::string, std::string> values;
    for (const auto& info : attributes)
    {
        const auto value = info.checker->Create();
        if ((info.flags & TypeId::ATTR_CONSTRUCT) && info.accessor->HasGetter() &&
            info.checker->GetValueTypeName() != "ns3::PointerValue" &&
            info.accessor->Get(&object, *value))
        {
            values[info.name] = value->SerializeToString(info.checker);
        }
    }
    return values;
}

/// @return a number, time or truth value that the attribute allows, other than its default
Ptr<AttributeValue>
FindOtherValue(const TypeId::AttributeInformation& info)
{
    const auto optional = DynamicCast<const AutoChecker>(info.checker);
    const auto type = (optional ? optional->GetInner() : info.checker)->GetValueTypeName();
    static const std::map<std::string, std::vector<std::string>> candidates{
        {"ns3::UintegerValue", {"2", "3", "2048", "65536"}},
        {"ns3::DoubleValue", {"0.5", "2"}},
        {"ns3::TimeValue", {"3us", "3ms"}},
        {"ns3::DataRateValue", {"7Gbps"}},
        {"ns3::BooleanValue", {"true", "false"}}};
    for (const auto& text : candidates.contains(type) ? candidates.at(type) : StringList())
    {
        const auto value = info.checker->CreateValidValue(StringValue(text));
        if (value && !IsDefault(info, *value))
        {
            return value;
        }
    }
    return nullptr;
}

void
SharesNoChecker(Case& test)
{
    for (const auto& [type, attributes] : ListClasses())
    {
        std::set<const AttributeChecker*> checkers;
        for (const auto& info : attributes)
        {
            test.Expect(checkers.insert(PeekPointer(info.checker)).second,
                        "a checker of its own",
                        type.GetName() + "::" + info.name,
                        __FILE__,
                        __LINE__);
        }
    }
}

void
ConstructionSetsOneAttribute(Case& test)
{
    size_t tried = 0;
    for (const auto& [type, attributes] : ListClasses())
    {
        if (!type.HasConstructor())
        {
            continue;
        }
        const auto defaults = ReadAll(*Factories().Create(type), attributes);
        for (const auto& info : attributes)
        {
            const auto value = FindOtherValue(info);
            if (!value || !defaults.contains(info.name))
            {
                continue;
            }
            ObjectFactory factory(type.GetName(), info.name, *value);
            for (const auto& [name, text] : ReadAll(*factory.Create(), attributes))
            {
                test.Expect((text != defaults.at(name)) == (name == info.name),
                            "only the attribute that is given changes",
                            type.GetName() + ": " + info.name + " leaves " + name + " at " + text,
                            __FILE__,
                            __LINE__);
            }
            ++tried;
        }
    }
    EXPECT(tried > 200);
}

void
OnlyChangedAttributesAreWarnedOf(Case& test)
{
    const auto results = CreateObject<Results>();
    for (const auto& [type, attributes] : ListClasses())
    {
        if (type.HasConstructor())
        {
            results->WarnIfSet(*Factories().Create(type), {}, "it is at its default");
        }
    }
    const auto tree = CreateObjectWithAttributes<FatTreeHelper>("Taper", DoubleValue(1.0000001));
    results->WarnIfSet(*tree, {"Pods", "Taper"}, "so it is said");
    EXPECT_EQ(ListText<StringList>::Format(results->GetWarnings()),
              "network.taper has no effect: so it is said");
}

void
FactoriesLeaveTheDefaultsAlone(Case& test)
{
    Factories scenario;
    ReadSettings("network", {{"pods", "6"}, {"mtu", "9000"}}, scenario);
    auto changed = scenario;
    changed.Set(FatTreeHelper::GetTypeId(), "Pods", UintegerValue(2));
    EXPECT_EQ(scenario.GetUnused().size(), 2);
    EXPECT_EQ(changed.Create<FatTreeHelper>()->GetShape().hosts, 8);
    EXPECT_EQ(CreateObject<FatTreeHelper>()->GetShape().hosts, 16);

    const auto tree = scenario.Create<FatTreeHelper>();
    tree->Install();
    EXPECT_EQ(tree->GetHosts().GetN(), 24);
    EXPECT_EQ(tree->GetHostDevice(0)->GetMtu(), 9000);
    EXPECT(scenario.GetUnused().empty());
    EXPECT_INPUT_ERROR(changed.Set(FatTreeHelper::GetTypeId(), "Pod", UintegerValue(2)), "Pod");
    EXPECT_INPUT_ERROR(changed.Set(FatTreeHelper::GetTypeId(), "Pods", UintegerValue(0)), "Pods");
}

/// @return when a random permutation ends
Time
RunPermutation(Ptr<Experiment> experiment)
{
    experiment->SetTransport(CreateComponent<Transport>("lossless"));
    Factories job;
    ReadSettings("workload", {{"pattern", "permutation"}, {"message_size", "20KB"}}, job);
    experiment->AddJob(job.Create<Job>());
    const auto end = experiment->Run().end;
    Simulator::Destroy();
    return end;
}

void
FollowsTheRunNumberUnlessSeeded(Case& test)
{
    std::set<Time> ends;
    for (uint32_t run = 1; run <= 3; ++run)
    {
        RngSeedManager::SetRun(9);
        const auto seeded =
            RunPermutation(CreateObjectWithAttributes<Experiment>("Seed", UintegerValue(run)));
        EXPECT_EQ(RngSeedManager::GetRun(), 9);
        RngSeedManager::SetRun(run);
        const auto experiment = CreateObject<Experiment>();
        EXPECT_EQ(RunPermutation(experiment), seeded);
        EXPECT_EQ(experiment->GetResults()->GetSummary()["seed"].Dump(), std::to_string(run));
        ends.insert(seeded);
    }
    EXPECT_EQ(ends.size(), 3);
}

const Suite g_attributes(
    "photonic-attributes",
    {{"no two attributes share a checker", SharesNoChecker},
     {"construction sets only the attribute that is given", ConstructionSetsOneAttribute},
     {"only changed attributes are warned of", OnlyChangedAttributesAreWarnedOf},
     {"factories leave the defaults alone", FactoriesLeaveTheDefaultsAlone},
     {"an experiment follows the run number unless it has a seed",
      FollowsTheRunNumberUnlessSeeded}});

} // namespace

} // namespace ns3::photonic

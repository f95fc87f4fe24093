// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-collective.h"

#include "ns3/photonic-components.h"

#include <algorithm>

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(CollectiveAlgorithm);

TypeId
CollectiveAlgorithm::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::photonic::CollectiveAlgorithm").SetParent<Object>().SetGroupName("Photonic");
    return tid;
}

std::vector<std::string>
ListAlgorithms(CollectiveKind kind)
{
    std::vector<std::string> names;
    for (const auto& component : GetComponents(CollectiveAlgorithm::GetTypeId()))
    {
        if (CreateComponent<CollectiveAlgorithm>(component.name)->Supports(kind))
        {
            names.push_back(component.name);
        }
    }
    return names;
}

/// Make a standard algorithm a component.
#define PHOTONIC_STANDARD_ALGORITHM(type, shortName, summary)                                      \
    class type : public CollectiveAlgorithm                                                        \
    {                                                                                              \
      public:                                                                                      \
        static TypeId GetTypeId()                                                                  \
        {                                                                                          \
            static TypeId tid = TypeId("ns3::photonic::" #type)                                    \
                                    .SetParent<CollectiveAlgorithm>()                              \
                                    .SetGroupName("Photonic")                                      \
                                    .AddConstructor<type>();                                       \
            return tid;                                                                            \
        }                                                                                          \
        bool Supports(CollectiveKind kind) const override                                          \
        {                                                                                          \
            return std::ranges::count(m_algorithm.kinds, kind) > 0;                                \
        }                                                                                          \
        void Plan(const CollectiveCall& call, RoundPlan& plan) const override                      \
        {                                                                                          \
            m_algorithm.plan(call, plan);                                                          \
        }                                                                                          \
                                                                                                   \
      private:                                                                                     \
        const StandardAlgorithm& m_algorithm{GetStandardAlgorithm(shortName)};                     \
    };                                                                                             \
    PHOTONIC_REGISTER(type, shortName, summary)

PHOTONIC_STANDARD_ALGORITHM(LinearAlgorithm, "linear", "Every block goes straight to its owner.");
PHOTONIC_STANDARD_ALGORITHM(BinomialAlgorithm, "binomial", "A binomial tree at the root.");
PHOTONIC_STANDARD_ALGORITHM(ScatterAllgatherAlgorithm,
                            "scatter-allgather",
                            "A binomial scatter, and then recursive doubling or a ring.");
PHOTONIC_STANDARD_ALGORITHM(RecursiveDoublingAlgorithm,
                            "recursive-doubling",
                            "Exchanges at distances 1, 2, 4 and so on.");
PHOTONIC_STANDARD_ALGORITHM(RecursiveHalvingAlgorithm,
                            "recursive-halving",
                            "Exchanges of half of what is left.");
PHOTONIC_STANDARD_ALGORITHM(RabenseifnerAlgorithm,
                            "rabenseifner",
                            "Recursive halving, and then a gather or recursive doubling.");
PHOTONIC_STANDARD_ALGORITHM(RingAlgorithm, "ring", "Blocks pass from each member to the next.");
PHOTONIC_STANDARD_ALGORITHM(PairwiseAlgorithm,
                            "pairwise",
                            "One exchange with each member in turn.");
PHOTONIC_STANDARD_ALGORITHM(BruckAlgorithm, "bruck", "Shifts by 1, 2, 4 and so on.");
PHOTONIC_STANDARD_ALGORITHM(DirectAlgorithm, "direct", "All blocks go to their owners at once.");
PHOTONIC_STANDARD_ALGORITHM(RailRingAlgorithm,
                            "rail-ring",
                            "A ring for each GPU of a server, which keeps to rails.");
PHOTONIC_STANDARD_ALGORITHM(DoubleTreeAlgorithm,
                            "double-tree",
                            "Two pipelined binary trees over the servers.");
PHOTONIC_STANDARD_ALGORITHM(HierarchicalAlgorithm,
                            "hierarchical",
                            "Rings within the servers, and between them along each rail.");
PHOTONIC_STANDARD_ALGORITHM(ChainAlgorithm, "chain", "A pipeline through all members.");
PHOTONIC_STANDARD_ALGORITHM(NcclAlgorithm, "nccl", "What stands for NCCL's choice.");
PHOTONIC_STANDARD_ALGORITHM(MpichAlgorithm, "mpich", "What MPICH 4.0.2 takes for the size.");

} // namespace ns3::photonic

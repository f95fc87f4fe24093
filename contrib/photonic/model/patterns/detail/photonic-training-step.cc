// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-training-step.h"

#include <algorithm>
#include <numeric>

namespace ns3::photonic::detail
{

TrainingStep::TrainingStep(const Transformer& model, const Training& training)
    : m_model(model),
      m_training(training),
      m_tokens(1.0 * training.microbatchSize * model.sequence),
      m_attentionParameters((2 + 2.0 / model.queryGroup) * model.hidden * model.hidden),
      m_ffnParameters(1.0 * model.ffnMatrices * model.hidden * model.ffn),
      m_activationBytes(static_cast<uint64_t>(m_tokens) * model.hidden * training.valueBytes),
      m_passedBytes(m_activationBytes / (training.splitsSequences ? training.tensor : 1)),
      m_firsts{1},
      m_expertShares(training.expert)
{
    const auto ranks = training.tensor * training.pipeline * training.data;
    for (const auto group : {TENSOR, DATA, EXPERT, EXPERT_DATA})
    {
        const bool isUsed = group == TENSOR || group == DATA || training.expert > 1;
        m_firsts[group + 1] = m_firsts[group] + (isUsed ? ranks / GetLayout(group).first : 0);
    }
    // The experts are dealt out in turn, in the order of their popularity.
    for (uint32_t expert = 0; expert < model.experts; ++expert)
    {
        m_expertShares[expert % training.expert] += std::pow(expert + 1, -training.skew);
    }
    const auto total = std::accumulate(m_expertShares.begin(), m_expertShares.end(), 0.0);
    std::ranges::for_each(m_expertShares, [total](double& share) { share /= total; });
}

std::pair<uint32_t, uint32_t>
TrainingStep::GetLayout(Group group) const
{
    const auto& [tensor, data, expert] =
        std::tuple(m_training.tensor, m_training.data, m_training.expert);
    return std::array<std::pair<uint32_t, uint32_t>, GROUPS>{
        {{tensor, 1}, {data, tensor}, {expert, tensor}, {data / expert, tensor * expert}}}[group];
}

uint32_t
TrainingStep::GetCommunicator(Group group, uint32_t rank) const
{
    const auto [size, stride] = GetLayout(group);
    return m_firsts[group] + rank / (size * stride) * stride + rank % stride;
}

std::vector<std::vector<uint32_t>>
TrainingStep::GetCommunicators() const
{
    std::vector<std::vector<uint32_t>> communicators(m_firsts[GROUPS]);
    const auto ranks = m_training.tensor * m_training.pipeline * m_training.data;
    for (const auto group : {TENSOR, DATA, EXPERT, EXPERT_DATA})
    {
        for (uint32_t rank = 0; rank < ranks && m_firsts[group] < m_firsts[group + 1]; ++rank)
        {
            communicators[GetCommunicator(group, rank)].push_back(rank);
        }
    }
    return communicators;
}

std::string
TrainingStep::GetCommunicatorName(uint32_t communicator) const
{
    static constexpr std::array names{"pipeline", "tensor", "data", "expert", "data"};
    return names.at(std::ranges::upper_bound(m_firsts, communicator) - m_firsts.begin());
}

uint64_t
TrainingStep::CountPasses() const
{
    return 2ULL * m_training.microbatches + 1;
}

std::vector<TrainingStep::Unit>
TrainingStep::ListUnits(uint32_t stage) const
{
    std::vector<Unit> units;
    if (m_model.vocabulary > 0 && stage == 0)
    {
        units.push_back({std::nullopt, false});
    }
    const auto layers = m_model.layers / m_training.pipeline;
    for (auto layer = stage * layers; layer < (stage + 1) * layers; ++layer)
    {
        units.push_back({layer});
    }
    if (m_model.vocabulary > 0 && stage + 1 == m_training.pipeline)
    {
        units.push_back({std::nullopt, true});
    }
    return units;
}

void
TrainingStep::Write(Script& script) const
{
    const auto stage = script.rank / (m_training.tensor * m_training.data);
    const uint64_t passes = 2ULL * m_training.microbatches;
    if (script.step < passes)
    {
        // A stage runs so many forward passes ahead, alternates, and ends with as many backward.
        const auto ahead = std::min(m_training.pipeline - 1 - stage, m_training.microbatches);
        const bool isBackward = script.step >= ahead &&
                                (script.step >= passes - ahead || (script.step - ahead) % 2 == 1);
        WritePass(script, isBackward, script.step + 1 == passes);
        return;
    }
    if (m_training.sharding == Sharding::OPTIMIZER)
    {
        for (const auto& unit : ListUnits(stage))
        {
            StartOnParameters(script, CollectiveKind::ALLGATHER, unit);
        }
    }
    script.WaitAll();
}

void
TrainingStep::WritePass(Script& script, bool isBackward, bool isLast) const
{
    using enum CollectiveKind;
    const auto stride = m_training.tensor * m_training.data;
    const auto stage = script.rank / stride;
    const bool hasEarlier = stage > 0;
    const bool hasLater = stage + 1 < m_training.pipeline;
    auto units = ListUnits(stage);
    if (isBackward)
    {
        std::ranges::reverse(units);
    }
    const bool gathers = m_training.sharding == Sharding::PARAMETERS;
    const bool reduces = isBackward && (isLast || gathers);
    const auto reduction = m_training.sharding == Sharding::NONE ? ALLREDUCE : REDUCE_SCATTER;
    const auto gather = [&](size_t unit) {
        return gathers && unit < units.size() ? StartOnParameters(script, ALLGATHER, units[unit])
                                              : 0;
    };

    auto gathering = m_training.overlaps ? gather(0) : 0;
    if (isBackward ? hasLater : hasEarlier)
    {
        script.Receive(isBackward ? script.rank + stride : script.rank - stride);
    }
    for (size_t index = 0; index < units.size(); ++index)
    {
        const auto& unit = units[index];
        if (const auto request = m_training.overlaps ? gathering : gather(index); request != 0)
        {
            script.Wait(request);
        }
        gathering = m_training.overlaps ? gather(index + 1) : 0;
        if (unit.layer)
        {
            WriteLayer(script, *unit.layer, isBackward);
        }
        else
        {
            Compute(script,
                    unit.isOutput ? 2 * m_tokens * m_model.hidden * m_model.vocabulary : 0,
                    isBackward);
            // The shards divide the vocabulary, so what comes out of it has to be summed.
            if (unit.isOutput == isBackward)
            {
                SumShards(script);
            }
        }
        if (reduces && m_training.overlaps)
        {
            StartOnParameters(script, reduction, unit);
        }
    }
    if (isBackward ? hasEarlier : hasLater)
    {
        script.Send(isBackward ? script.rank - stride : script.rank + stride, m_passedBytes);
    }
    if (reduces && !m_training.overlaps)
    {
        std::ranges::for_each(units, [&](const auto& unit) {
            StartOnParameters(script, reduction, unit);
        });
        script.WaitAll();
    }
}

void
TrainingStep::WriteLayer(Script& script, uint32_t layer, bool isBackward) const
{
    // Two operations for each parameter and token, and the products of queries, keys and values.
    const double attention =
        m_tokens * (2 * m_attentionParameters + 4.0 * m_model.sequence * m_model.hidden);
    for (const bool isAttention : {!isBackward, isBackward})
    {
        isAttention ? Compute(script, attention, isBackward)
                    : WriteExperts(script, layer, isBackward);
        SumShards(script);
    }
}

void
TrainingStep::WriteExperts(Script& script, uint32_t layer, bool isBackward) const
{
    const auto members = m_training.expert;
    const double operations = 2 * m_tokens * m_model.expertsPerToken * m_ffnParameters;
    if (members == 1)
    {
        Compute(script, operations, isBackward);
        return;
    }
    // Another member has the most popular expert in each layer.
    const auto shareOf = [&](uint32_t member) {
        return m_expertShares[(member + layer) % members];
    };
    const auto self = script.rank / m_training.tensor % members;
    std::vector<uint64_t> toOthers;
    while (toOthers.size() < members)
    {
        toOthers.push_back(std::llround(static_cast<double>(m_passedBytes) *
                                        m_model.expertsPerToken * shareOf(toOthers.size())));
    }
    const std::vector<uint64_t> fromOthers(members, toOthers[self]);
    const auto exchange = [&](const auto& sent, const auto& received) {
        script.Collective(CollectiveKind::ALLTOALLV, 0, GetCommunicator(EXPERT, script.rank));
        script.GetLast().counts = sent;
        script.GetLast().receiveCounts = received;
    };
    exchange(toOthers, fromOthers);
    Compute(script, operations * members * shareOf(self), isBackward);
    exchange(fromOthers, toOthers);
}

void
TrainingStep::Compute(Script& script, double operations, bool isBackward) const
{
    const double seconds = (isBackward ? 2 : 1) * operations / m_training.tensor / m_training.flops;
    // Stopping short of overflow leaves Job a time to refuse.
    script.Compute(PicoSeconds(std::llround(std::min(seconds * 1e12, 9e18))));
}

void
TrainingStep::SumShards(Script& script) const
{
    if (m_training.tensor > 1)
    {
        script.Collective(CollectiveKind::ALLREDUCE,
                          m_activationBytes,
                          GetCommunicator(TENSOR, script.rank));
    }
}

uint64_t
TrainingStep::StartOnParameters(Script& script, CollectiveKind kind, const Unit& unit) const
{
    const double experts = unit.layer ? m_ffnParameters * m_model.experts / m_training.expert : 0;
    const double dense =
        unit.layer ? m_attentionParameters : 1.0 * m_model.vocabulary * m_model.hidden;
    const bool areApart = m_training.expert > 1;
    uint64_t request = 0;
    for (const auto& [group, parameters] : {std::pair(DATA, areApart ? dense : dense + experts),
                                            std::pair(EXPERT_DATA, areApart ? experts : 0)})
    {
        if (const auto members = GetLayout(group).first; members > 1 && parameters > 0)
        {
            const auto parts = kind == CollectiveKind::ALLREDUCE ? 1 : members;
            const double bytes = parameters * m_training.valueBytes / m_training.tensor / parts;
            request =
                script.StartCollective(kind,
                                       static_cast<uint64_t>(std::min(std::ceil(bytes), 1e18)),
                                       GetCommunicator(group, script.rank));
        }
    }
    return request;
}

} // namespace ns3::photonic::detail

// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TRAINING_STEP_H
#define PHOTONIC_TRAINING_STEP_H

#include "ns3/photonic-pattern.h"

#include <array>

namespace ns3::photonic::detail
{

/// The dimensions of a transformer.
struct Transformer
{
    uint32_t layers;          ///< Each has attention and a feed-forward block.
    uint32_t hidden;          ///< The values of one token.
    uint32_t ffn;             ///< The inner width of a feed-forward block.
    uint32_t ffnMatrices;     ///< 2, or 3 if it is gated.
    uint32_t queryGroup;      ///< The query heads that share a key and a value.
    uint32_t vocabulary;      ///< 0 leaves out the embedding and the output layer.
    uint32_t sequence;        ///< The tokens of one sample.
    uint32_t experts;         ///< The feed-forward blocks of a layer.
    uint32_t expertsPerToken; ///< Those that a token goes through.
};

/// What the replicas of data parallelism divide among them.
enum class Sharding
{
    NONE,
    OPTIMIZER,
    PARAMETERS
};

/// How a transformer is trained. Ranks count through the tensor shards, the replicas, the stages.
struct Training
{
    uint32_t tensor;         ///< The shards of a layer.
    uint32_t pipeline;       ///< The stages.
    uint32_t data;           ///< The replicas.
    uint32_t expert;         ///< The consecutive replicas that divide the experts among them.
    uint32_t microbatchSize; ///< In samples.
    uint32_t microbatches;   ///< In a step.
    uint32_t valueBytes;     ///< Of an activation, a parameter and a gradient.
    double flops;            ///< Of a GPU, in a second.
    double skew;             ///< The exponent of the experts' popularity.
    Sharding sharding;       ///< See there.
    bool overlaps;           ///< Whether data parallelism communicates during computation.
    bool splitsSequences;    ///< Whether each tensor shard passes on only its part of the tokens.
};

/// The programs of one training step, under the one-forward-one-backward schedule.
class TrainingStep
{
  public:
    /// The degrees have to divide what they are meant to.
    TrainingStep(const Transformer& model, const Training& training);

    /// @return see Workload
    std::vector<std::vector<uint32_t>> GetCommunicators() const;
    /// @return see Workload
    std::string GetCommunicatorName(uint32_t communicator) const;
    /// @return the steps of a Script: each microbatch's two passes, and the update
    uint64_t CountPasses() const;
    /// Write one of those.
    void Write(Script& script) const;

  private:
    /// The groups that a rank is in, besides the pipeline, which is communicator 0.
    enum Group
    {
        TENSOR,
        DATA,
        EXPERT,
        EXPERT_DATA, ///< The replicas that hold the same experts.
        GROUPS
    };

    /// A layer, or the embedding or the output layer, as one rank holds it.
    struct Unit
    {
        std::optional<uint32_t> layer; ///< Its number in the model, if it is a layer.
        bool isOutput{false};          ///< Otherwise, which of the two.
    };

    /// @return the size and the stride of a group's ranks
    std::pair<uint32_t, uint32_t> GetLayout(Group group) const;
    /// @return the communicator of a rank's group
    uint32_t GetCommunicator(Group group, uint32_t rank) const;
    /// @return a stage's units, in the order of the forward pass
    std::vector<Unit> ListUnits(uint32_t stage) const;
    /// Write a microbatch's pass through the rank's stage.
    void WritePass(Script& script, bool isBackward, bool isLast) const;
    /// Write a layer's computation, with the messages of tensor and expert parallelism.
    void WriteLayer(Script& script, uint32_t layer, bool isBackward) const;
    /// Write the feed-forward block of a layer.
    void WriteExperts(Script& script, uint32_t layer, bool isBackward) const;
    /// Compute a rank's share of so many operations of the forward pass.
    void Compute(Script& script, double operations, bool isBackward) const;
    /// Sum the activations over the tensor shards.
    void SumShards(Script& script) const;
    /// Begin a collective of the replicas on a unit's parameters. @return its request, or 0
    uint64_t StartOnParameters(Script& script, CollectiveKind kind, const Unit& unit) const;

    Transformer m_model;                       ///< What is trained.
    Training m_training;                       ///< How.
    double m_tokens;                           ///< In a microbatch.
    double m_attentionParameters;              ///< Of a layer.
    double m_ffnParameters;                    ///< Of one expert.
    uint64_t m_activationBytes;                ///< Of a microbatch between two layers.
    uint64_t m_passedBytes;                    ///< The part of them that one rank passes on.
    std::array<uint32_t, GROUPS + 1> m_firsts; ///< The first communicator of each kind of group.
    std::vector<double> m_expertShares;        ///< Of the tokens, by member, in layer 0.
};

} // namespace ns3::photonic::detail

#endif // PHOTONIC_TRAINING_STEP_H

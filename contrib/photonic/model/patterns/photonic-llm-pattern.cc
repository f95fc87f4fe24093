// SPDX-License-Identifier: GPL-2.0-only

#include "detail/photonic-training-step.h"

#include "ns3/boolean.h"
#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/photonic-input-error.h"

namespace ns3::photonic
{

/// A training step of a large language model, worked out from its dimensions.
class LlmPattern : public Pattern
{
  public:
    static TypeId GetTypeId()
    {
        static TypeId tid = AddTrainingAttributes(
            AddModelAttributes(MakePatternTypeId<LlmPattern, Pattern>("LlmPattern")));
        return tid;
    }

    uint32_t ChooseRankCount(uint32_t room) const override
    {
        const auto unit = CountRanks(m_data.value_or(m_expert));
        return m_data ? unit : std::max(room / unit, 1U) * unit;
    }

    std::vector<std::vector<uint32_t>> GetCommunicators() const override
    {
        return m_step->GetCommunicators();
    }

    std::string GetCommunicatorName(uint32_t communicator) const override
    {
        return m_step->GetCommunicatorName(communicator);
    }

    std::string GetAlgorithm(CollectiveKind) const override
    {
        return "nccl";
    }

    Reasons GetIdleAttributes() const override
    {
        Reasons idle;
        if (m_expert == 1)
        {
            idle.emplace_back("ExpertSkew", "expert_parallel is 1");
        }
        if (m_tensor == 1 || (m_pipeline == 1 && m_expert == 1))
        {
            idle.emplace_back("SequenceParallel",
                              "it needs tensor_parallel, and stages or experts to pass tokens to");
        }
        if (m_step && GetRankCount() == CountRanks(1))
        {
            idle.emplace_back("Sharding", "there is one replica");
            idle.emplace_back("Overlap", "there is one replica");
        }
        return idle;
    }

  private:
    enum Model
    {
        SMALL,
        GPT3_175B,
        LLAMA3_8B,
        MIXTRAL_8X7B
    };

    /// Add an attribute that may be left at auto.
    static void AddCount(TypeId& tid,
                         const std::string& name,
                         std::optional<uint32_t> LlmPattern::* member,
                         uint32_t least,
                         uint32_t most,
                         const std::string& help)
    {
        const auto checker = MakeUintegerChecker<uint32_t>(least, most);
        tid.AddAttribute(name,
                         help,
                         StringValue("auto"),
                         MakeAutoAccessor<UintegerValue>(member, checker),
                         MakeAutoChecker(checker));
    }

    /// Add an attribute that is at least 1.
    static void AddCount(TypeId& tid,
                         const std::string& name,
                         uint32_t LlmPattern::* member,
                         uint32_t initial,
                         uint32_t most,
                         const std::string& help)
    {
        tid.AddAttribute(name,
                         help,
                         UintegerValue(initial),
                         MakeUintegerAccessor(member),
                         MakeUintegerChecker<uint32_t>(1, most));
    }

    static TypeId AddModelAttributes(TypeId tid)
    {
        using Self = LlmPattern;
        tid.AddAttribute("Model",
                         "Gives the dimensions that are left at auto. small is a plain transformer "
                         "to try things on.",
                         EnumValue(SMALL),
                         MakeEnumAccessor<Model>(&Self::m_model),
                         MakeEnumChecker(SMALL,
                                         "small",
                                         GPT3_175B,
                                         "gpt3-175b",
                                         LLAMA3_8B,
                                         "llama3-8b",
                                         MIXTRAL_8X7B,
                                         "mixtral-8x7b"));
        AddCount(tid, "Layers", &Self::m_layers, 1, 10000, "The transformer's layers.");
        AddCount(tid,
                 "HiddenSize",
                 &Self::m_hidden,
                 1,
                 1 << 17,
                 "The values of one token between layers.");
        AddCount(tid,
                 "FfnSize",
                 &Self::m_ffn,
                 1,
                 1 << 20,
                 "The inner width of a feed-forward block. With hidden_size set, auto keeps the "
                 "model's ratio.");
        AddCount(tid,
                 "FfnMatrices",
                 &Self::m_ffnMatrices,
                 2,
                 3,
                 "The matrices of a feed-forward block: 3 if it is gated.");
        AddCount(tid,
                 "QueryGroup",
                 &Self::m_queryGroup,
                 1,
                 1024,
                 "The query heads that share a key and a value.");
        AddCount(tid,
                 "VocabularySize",
                 &Self::m_vocabulary,
                 0,
                 1 << 24,
                 "The words of the embedding and the output layer; 0 leaves both out.");
        AddCount(tid, "SequenceLength", &Self::m_sequence, 1, 1 << 24, "The tokens of one sample.");
        AddCount(tid,
                 "Experts",
                 &Self::m_experts,
                 1,
                 65536,
                 "The feed-forward blocks of each layer.");
        AddCount(tid,
                 "ExpertsPerToken",
                 &Self::m_expertsPerToken,
                 1,
                 1024,
                 "Those that a token goes through.");
        return tid;
    }

    static TypeId AddTrainingAttributes(TypeId tid)
    {
        using Self = LlmPattern;
        using enum detail::Sharding;
        AddCount(tid,
                 "MicrobatchSize",
                 &Self::m_microbatchSize,
                 1,
                 4096,
                 "The samples of a microbatch.");
        AddCount(tid,
                 "Microbatches",
                 &Self::m_microbatches,
                 1,
                 1'000'000,
                 "The microbatches that each replica takes in a step.");
        AddCount(tid,
                 "TensorParallel",
                 &Self::m_tensor,
                 1,
                 4096,
                 "The consecutive ranks that divide each layer among them.");
        AddCount(tid,
                 "PipelineParallel",
                 &Self::m_pipeline,
                 1,
                 4096,
                 "The stages that divide the layers among them.");
        AddCount(tid,
                 "DataParallel",
                 &Self::m_data,
                 1,
                 MAX_RANKS,
                 "The replicas of the model. auto is as many as the ranks allow.");
        AddCount(tid,
                 "ExpertParallel",
                 &Self::m_expert,
                 1,
                 4096,
                 "The replicas that divide the experts among them.");
        AddCount(tid,
                 "BytesPerValue",
                 &Self::m_valueBytes,
                 2,
                 8,
                 "The size of an activation, a parameter and a gradient.");
        return tid
            .AddAttribute("GpuFlops",
                          "The floating-point operations that a GPU sustains in a second. Assumed.",
                          DoubleValue(400e12),
                          MakeDoubleAccessor(&Self::m_flops),
                          MakeDoubleChecker<double>(1e6, 1e24))
            .AddAttribute(
                "ExpertSkew",
                "The n-th most popular expert gets tokens in proportion to n to the minus this.",
                DoubleValue(0),
                MakeDoubleAccessor(&Self::m_skew),
                MakeDoubleChecker<double>(0, 10))
            .AddAttribute(
                "Sharding",
                "What the replicas divide among them. optimizer is ZeRO's stage 1, and parameters "
                "its stage 3, or FSDP.",
                EnumValue(NONE),
                MakeEnumAccessor<detail::Sharding>(&Self::m_sharding),
                MakeEnumChecker(NONE, "none", OPTIMIZER, "optimizer", PARAMETERS, "parameters"))
            .AddAttribute("Overlap",
                          "Whether a layer's gradients are summed, and its parameters gathered, "
                          "while other layers compute.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&Self::m_overlaps),
                          MakeBooleanChecker())
            .AddAttribute("SequenceParallel",
                          "Whether each tensor shard passes only its part of the tokens to the "
                          "next stage and to the experts.",
                          BooleanValue(true),
                          MakeBooleanAccessor(&Self::m_splitsSequences),
                          MakeBooleanChecker());
    }

    uint32_t CountRanks(uint32_t replicas) const
    {
        const auto ranks = uint64_t{m_tensor} * m_pipeline * replicas;
        if (ranks > MAX_RANKS)
        {
            throw InputError("workload.data_parallel",
                             "the degrees multiply to ",
                             ranks,
                             " ranks; the limit is ",
                             MAX_RANKS);
        }
        return ranks;
    }

    detail::Transformer GetTransformer() const
    {
        // docs/training.md gives the sources.
        static constexpr std::array<detail::Transformer, 4> models{{
            {4, 256, 1024, 2, 1, 0, 256, 1, 1},
            {96, 12'288, 49'152, 2, 1, 50'257, 2048, 1, 1},
            {32, 4096, 14'336, 3, 4, 128'256, 8192, 1, 1},
            {32, 4096, 14'336, 3, 4, 32'000, 32'768, 8, 2},
        }};
        const auto& model = models[m_model];
        const auto hidden = m_hidden.value_or(model.hidden);
        return {m_layers.value_or(model.layers),
                hidden,
                m_ffn.value_or(uint64_t{model.ffn} * hidden / model.hidden),
                m_ffnMatrices.value_or(model.ffnMatrices),
                m_queryGroup.value_or(model.queryGroup),
                m_vocabulary.value_or(model.vocabulary),
                m_sequence.value_or(model.sequence),
                m_experts.value_or(model.experts),
                m_expertsPerToken.value_or(model.expertsPerToken)};
    }

    void Setup(FastRandom&) override
    {
        const auto model = GetTransformer();
        const auto data = m_data.value_or(std::max(GetRankCount() / CountRanks(1), 1U));
        if (CountRanks(data) != GetRankCount())
        {
            throw InputError("workload.ranks",
                             "is ",
                             GetRankCount(),
                             ", but the tensor, pipeline and data degrees ",
                             m_tensor,
                             ", ",
                             m_pipeline,
                             " and ",
                             data,
                             " multiply to ",
                             CountRanks(data));
        }
        const auto requireDivisor =
            [](const char* key, uint32_t degree, uint32_t count, const char* what) {
                if (count % degree != 0)
                {
                    throw InputError(key, degree, " does not divide the ", count, " ", what);
                }
            };
        requireDivisor("workload.pipeline_parallel", m_pipeline, model.layers, "layers");
        requireDivisor("workload.tensor_parallel", m_tensor, model.hidden, "values of hidden_size");
        requireDivisor("workload.expert_parallel", m_expert, model.experts, "experts");
        requireDivisor("workload.expert_parallel", m_expert, data, "replicas");
        if (model.expertsPerToken > model.experts)
        {
            throw InputError("workload.experts_per_token",
                             "is above the ",
                             model.experts,
                             " experts");
        }
        m_step.emplace(model,
                       detail::Training{m_tensor,
                                        m_pipeline,
                                        data,
                                        m_expert,
                                        m_microbatchSize,
                                        m_microbatches,
                                        m_valueBytes,
                                        m_flops,
                                        m_skew,
                                        m_sharding,
                                        m_overlaps,
                                        m_splitsSequences});
    }

    uint64_t GetStepCount() const override
    {
        return m_step->CountPasses();
    }

    void Write(Script& script) const override
    {
        m_step->Write(script);
    }

    Model m_model;
    std::optional<uint32_t> m_layers;
    std::optional<uint32_t> m_hidden;
    std::optional<uint32_t> m_ffn;
    std::optional<uint32_t> m_ffnMatrices;
    std::optional<uint32_t> m_queryGroup;
    std::optional<uint32_t> m_vocabulary;
    std::optional<uint32_t> m_sequence;
    std::optional<uint32_t> m_experts;
    std::optional<uint32_t> m_expertsPerToken;
    uint32_t m_microbatchSize;
    uint32_t m_microbatches;
    uint32_t m_tensor;
    uint32_t m_pipeline;
    std::optional<uint32_t> m_data;
    uint32_t m_expert;
    uint32_t m_valueBytes;
    double m_flops;
    double m_skew;
    detail::Sharding m_sharding;
    bool m_overlaps;
    bool m_splitsSequences;
    std::optional<detail::TrainingStep> m_step; ///< After Setup.
};

PHOTONIC_REGISTER(
    LlmPattern,
    "llm",
    "A transformer's training step, with data, tensor, pipeline and expert parallelism.");

} // namespace ns3::photonic

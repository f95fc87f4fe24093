// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-scales.h"

#include "ns3/photonic-input-error.h"

#include <algorithm>

namespace ns3::photonic
{

namespace
{

class ScaledProgram : public Program
{
  public:
    ScaledProgram(std::unique_ptr<Program> inner, const Scales& scales)
        : m_inner(std::move(inner)),
          m_scales(scales)
    {
    }

    bool Next(Operation& operation) override
    {
        if (!m_inner->Next(operation))
        {
            return false;
        }
        if (operation.kind == OperationKind::COMPUTE)
        {
            ScaleTime(operation.picoseconds, m_scales.compute, "workload.compute_scale");
        }
        else if (operation.kind == OperationKind::SLEEP)
        {
            ScaleTime(operation.picoseconds, m_scales.time, "workload.time_scale");
        }
        else
        {
            const auto scale = [this](uint64_t& bytes) { ScaleSize(bytes); };
            scale(operation.bytes);
            std::ranges::for_each(operation.counts, scale);
            std::ranges::for_each(operation.receiveCounts, scale);
        }
        return true;
    }

    std::optional<double> GetShareRead() const override
    {
        return m_inner->GetShareRead();
    }

  private:
    static void ScaleTime(uint64_t& picoseconds, double scale, const char* key)
    {
        const double scaled = static_cast<double>(picoseconds) * scale;
        if (scaled > MAX_PICOSECONDS)
        {
            throw InputError(key, "gives a time of ", scaled * 1e-12, " s; the limit is 30 days");
        }
        picoseconds = scale == 1 ? picoseconds : static_cast<uint64_t>(scaled + 0.5);
    }

    void ScaleSize(uint64_t& bytes) const
    {
        const double scaled = static_cast<double>(bytes) * m_scales.size;
        if (scaled > MAX_MESSAGE_BYTES)
        {
            throw InputError("workload.size_scale",
                             "gives a message of ",
                             scaled,
                             " bytes; the limit is 10 TB");
        }
        bytes = scaled > 0 ? static_cast<uint64_t>(std::max(scaled + 0.5, 1.0)) : 0;
    }

    std::unique_ptr<Program> m_inner;
    Scales m_scales;
};

} // namespace

std::unique_ptr<Program>
ApplyScales(std::unique_ptr<Program> program, const Scales& scales)
{
    return std::make_unique<ScaledProgram>(std::move(program), scales);
}

} // namespace ns3::photonic

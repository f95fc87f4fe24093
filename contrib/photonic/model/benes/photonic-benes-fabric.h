// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_BENES_FABRIC_H
#define PHOTONIC_BENES_FABRIC_H

#include <array>
#include <bitset>
#include <cstdint>
#include <string>
#include <vector>

namespace ns3::photonic
{

/// The largest radix of a Benes fabric. Its full path table takes about 190 MB.
constexpr uint32_t BENES_MAX_PORTS = 256;
/// The stages of MZIs at that radix.
constexpr uint32_t BENES_MAX_STAGES = 15;

/// One way from an input to an output.
struct BenesPath
{
    /// A bit per stage, the first stage's highest: 0 leaves an MZI at the top, 1 at the bottom.
    uint16_t signature;
    uint16_t crossings; ///< The waveguides that it crosses.
    uint8_t barStates;  ///< The MZIs that it needs in the bar state; the others are crossed.
    uint8_t stages;     ///< The MZIs that it passes.
    uint8_t input;      ///< Where it begins.
    /// The row on which it leaves each stage. Rows 2k and 2k + 1 belong to the stage's MZI k.
    std::array<uint8_t, BENES_MAX_STAGES> rows;

    /// @return where it ends
    uint32_t GetOutput() const
    {
        return rows[stages - 1];
    }

    /// @return the signature in binary, with a digit per stage
    std::string FormatSignature() const;
};

/**
 * @ingroup photonic
 * A Benes network of 2x2 Mach-Zehnder interferometers, in the recursive planar layout with
 * straight waveguides: its paths, and which waveguides are lit.
 *
 * Two paths that share no waveguide agree on every MZI, so waveguides alone decide what is free.
 */
class BenesFabric
{
  public:
    /// @throws InputError unless the radix is a power of two from 2 to BENES_MAX_PORTS
    static void CheckPorts(uint32_t ports);

    /// @param ports the radix @throws InputError
    explicit BenesFabric(uint32_t ports);

    /// @return the inputs, which are as many as the outputs
    uint32_t GetPorts() const;
    /// @return the columns of MZIs
    uint32_t GetStages() const;
    /// @return the MZIs in all
    uint32_t GetMziCount() const;
    /// @return the waveguide crossings in all
    uint32_t GetCrossingCount() const;

    /// @return the row on which the waveguide that leaves a stage on a row enters the next stage
    uint32_t GetNextRow(uint32_t stage, uint32_t row) const;
    /// @return whether a path needs its MZI of a stage in the bar state
    bool IsBar(const BenesPath& path, uint32_t stage) const;

    /**
     * A pair's routing table is computed once, when it is first asked for.
     * @return the ports / 2 paths of a pair, by rising signature; they stay where they are
     */
    const std::vector<BenesPath>& GetPaths(uint32_t input, uint32_t output) const;

    /// @return whether a path whose input is dark meets no lit waveguide
    bool IsFree(const BenesPath& path) const
    {
        for (uint32_t stage = 0; stage < m_stages; ++stage)
        {
            if (m_lit[stage][path.rows[stage]])
            {
                return false;
            }
        }
        return true;
    }

    /// Take a free path's waveguides, or give a lit path's back.
    void SetLit(const BenesPath& path, bool isLit);

  private:
    /// @return the path that a signature steers from an input
    BenesPath Follow(uint32_t input, uint32_t signature) const;

    /// What joins a stage to the next.
    struct Waveguide
    {
        uint16_t nextRow;   ///< Where it ends.
        uint16_t crossings; ///< The others that it crosses.
    };

    uint32_t m_ports;                                                 ///< The radix.
    uint32_t m_stages;                                                ///< The columns of MZIs.
    std::vector<Waveguide> m_waveguides;                              ///< By stage, then by row.
    mutable std::vector<std::vector<BenesPath>> m_tables;             ///< By input, then by output.
    std::array<std::bitset<BENES_MAX_PORTS>, BENES_MAX_STAGES> m_lit; ///< By stage, then by row.
};

} // namespace ns3::photonic

#endif // PHOTONIC_BENES_FABRIC_H

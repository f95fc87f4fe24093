// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_AWGR_SWITCH_H
#define PHOTONIC_AWGR_SWITCH_H

#include "ns3/photonic-units.h"

#include <vector>

/**
 * @file
 * @ingroup photonic
 * The parts of the switch of Duro et al. 2021: a grating, and perhaps a buffer that loops from one
 * of its outputs to one of its inputs.
 */

namespace ns3::photonic
{

/**
 * An arrayed waveguide grating router. It is passive: the wavelength of the light decides where it
 * leaves, cyclically, so a converter at each input channel steers by choosing the wavelength. The
 * pattern repeats in every free spectral range, and each channel of an output has a range of its
 * own, so that no two circuits meet on one wavelength.
 */
class Awgr
{
  public:
    /// @param ports the number of inputs, and of outputs
    explicit Awgr(uint32_t ports)
        : m_ports(ports)
    {
    }

    /// @return the number of inputs, and of outputs
    uint32_t GetPorts() const
    {
        return m_ports;
    }

    /// @return the output at which light of a wavelength leaves, having entered at an input
    uint32_t GetOutput(uint32_t input, uint32_t wavelength) const
    {
        return (wavelength + m_ports - input) % m_ports;
    }

    /// @return the wavelength that leads from an input to one channel of an output
    uint32_t GetWavelength(uint32_t input, uint32_t output, uint32_t channel) const
    {
        const uint32_t sum = input + output;
        return (sum < m_ports ? sum : sum - m_ports) + channel * m_ports;
    }

  private:
    uint32_t m_ports; ///< The number of inputs, and of outputs.
};

/// The entries of a loopback buffer, and the channels that lead into it.
class AwgrBuffer
{
  public:
    /// @param entries how many it has @param channels how many packets may enter at once
    AwgrBuffer(uint64_t entries, uint32_t channels);

    /// @return whether a channel and so many entries are free
    bool HasRoom(uint32_t entries) const
    {
        return !m_freeChannels.empty() && entries <= m_capacity - m_used;
    }

    /// Take entries and a channel for a packet, given HasRoom. @return the channel
    uint32_t Reserve(uint32_t entries, Ticks now);
    /// A packet is wholly inside, so its channel is free.
    void FinishEntering(uint32_t channel);
    /// A packet has left, so its entries are free.
    void Release(uint32_t entries, Ticks now);

    /// @return how many entries it has
    uint64_t GetCapacity() const;
    /// @return the entries in use
    uint64_t GetUsed() const;
    /// @return the most entries that were in use
    uint64_t GetPeak() const;
    /// @return how many packets were let in
    uint64_t GetPackets() const;
    /// @return the entries in use, integrated over the ticks up to now
    double GetEntryTicks(Ticks now) const;

  private:
    /// Change the entries in use.
    void SetUsed(uint64_t used, Ticks now);

    std::vector<uint16_t> m_freeChannels; ///< Those that lead in.
    uint64_t m_capacity;                  ///< In entries.
    uint64_t m_used{0};                   ///< Entries reserved or filled.
    uint64_t m_peak{0};                   ///< The highest m_used.
    uint64_t m_packets{0};                ///< Let in so far.
    Ticks m_changed{0};                   ///< When m_used last changed.
    double m_entryTicks{0};               ///< The integral of m_used until then.
};

} // namespace ns3::photonic

#endif // PHOTONIC_AWGR_SWITCH_H

// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_BUFFERED_AWGR_H
#define PHOTONIC_BUFFERED_AWGR_H

#include "photonic-awgr-fabric.h"

#include <optional>
#include <string>
#include <vector>

namespace ns3::photonic
{

class BufferedAwgr;

/// A full-duplex port of a BufferedAwgr.
struct AwgrPort
{
    Ptr<BufferedAwgr> part; ///< The switch.
    uint32_t number;        ///< Which of its ports.
};

/**
 * @ingroup photonic
 * The switch of Duro et al. 2021: a grating with wavelength converters at its inputs, and a buffer
 * on a port of its own. An AwgrGraphHelper joins such switches into a network, and has the
 * attributes that they share.
 */
class BufferedAwgr : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// @return its class and its `Name`
    std::string GetName() const;
    /// @return a port, for AwgrGraphHelper @throws InputError unless it exists and is free
    AwgrPort Port(uint32_t number);

    /// @return the bytes of its buffer's entries that are now reserved or filled
    uint64_t GetBufferedBytes() const;
    /// @return the packets that its buffer has let in
    uint64_t GetPacketsStored() const;
    /// @return its node in the network's map and in AwgrSegments @throws InputError before Install
    uint32_t GetNodeNumber() const;

  private:
    friend class AwgrGraphHelper;

    /// @return its buffer as of now; null if it has none, or before Install
    const AwgrBuffer* FindBuffer() const;

    std::string m_name;                    ///< For messages; may be empty.
    uint32_t m_ports{0};                   ///< See the attribute.
    std::optional<uint64_t> m_bufferBytes; ///< See the attribute.
    std::vector<bool> m_isTaken;           ///< By port; empty until it joins a network.
    Ptr<AwgrFabric> m_fabric;              ///< The running network.
    uint32_t m_node{0};                    ///< Its number there.
};

} // namespace ns3::photonic

#endif // PHOTONIC_BUFFERED_AWGR_H

// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_COST_MODEL_H
#define PHOTONIC_COST_MODEL_H

#include "ns3/photonic-attributes.h"
#include "ns3/photonic-link-recorder.h"

namespace ns3::photonic
{

/// The bill of materials of any network, counted from its map: a port for each simplex link.
class CostModel : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// @throws InputError for a list of prices that cannot be read
    void Check() const;
    /// Write bill.csv and its total, and warn of the prices of parts that the network lacks.
    void Report(const LinkRecorder& map, Results& results) const;

  private:
    IntTable m_nic;         ///< Pairs of Gb/s and dollars.
    IntTable m_transceiver; ///< Likewise.
    IntTable m_switchPort;  ///< Likewise.
    IntTable m_ocsPort;     ///< Likewise.
};

} // namespace ns3::photonic

#endif // PHOTONIC_COST_MODEL_H

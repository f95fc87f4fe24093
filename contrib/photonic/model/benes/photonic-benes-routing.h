// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_BENES_ROUTING_H
#define PHOTONIC_BENES_ROUTING_H

#include "photonic-benes-fabric.h"

#include "ns3/object.h"
#include "ns3/photonic-units.h"

#include <vector>

namespace ns3::photonic
{

/// An input that may send to an output.
struct BenesGrant
{
    uint32_t input;        ///< The sender's port.
    uint32_t output;       ///< The receiver's port.
    const BenesPath* path; ///< Null until a routing that rearranges has placed it.
};

/**
 * @ingroup photonic
 * Chooses paths through a Benes fabric. A subclass either supplies Choose, to add one path at a
 * time, or Rearranges and Arrange, to set the whole fabric at once. See also BenesRanking.
 */
class BenesRouting : public Object
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// @return a free path between two free ports, or null to refuse them
    virtual const BenesPath* Choose(const BenesFabric& fabric, uint32_t input, uint32_t output);

    /// @return whether it routes any grants between distinct ports, given a dark fabric
    virtual bool Rearranges() const;
    /// Give every grant a path, such that no two share a waveguide.
    virtual void Arrange(const BenesFabric& fabric, std::vector<BenesGrant>& grants);

    /// Seed the random choices from a stream.
    void SetStream(int64_t stream);

  protected:
    FastRandom m_random; ///< For random choices.
};

/**
 * @ingroup photonic
 * A routing that takes the free path of lowest rank, and among those of lowest signature.
 */
class BenesRanking : public BenesRouting
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    const BenesPath* Choose(const BenesFabric& fabric, uint32_t input, uint32_t output) final;

  private:
    /// @return a path's rank; lower is better
    virtual double Rank(const BenesPath& path) = 0;
};

} // namespace ns3::photonic

#endif // PHOTONIC_BENES_ROUTING_H

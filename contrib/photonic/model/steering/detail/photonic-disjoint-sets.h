// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_DISJOINT_SETS_H
#define PHOTONIC_DISJOINT_SETS_H

#include <boost/pending/disjoint_sets.hpp>
#include <cstdint>

namespace ns3::photonic
{

/// Numbers from 0 in sets that can be joined.
class DisjointSets
{
  public:
    /// @param count how many numbers, each in a set of its own
    explicit DisjointSets(uint32_t count)
        : m_sets(count)
    {
    }

    /// @return the number that stands for a number's set
    uint32_t Find(uint32_t number)
    {
        return m_sets.find_set(size_t{number});
    }

    /// Join the sets of two numbers. @return whether they were apart
    bool Join(uint32_t a, uint32_t b)
    {
        const bool areApart = Find(a) != Find(b);
        m_sets.union_set(size_t{a}, size_t{b});
        return areApart;
    }

  private:
    boost::disjoint_sets_with_storage<> m_sets;
};

} // namespace ns3::photonic

#endif // PHOTONIC_DISJOINT_SETS_H

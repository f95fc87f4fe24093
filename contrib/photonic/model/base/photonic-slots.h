// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_SLOTS_H
#define PHOTONIC_SLOTS_H

#include <cstdint>
#include <deque>
#include <vector>

namespace ns3::photonic
{

/// The number of no slot.
constexpr uint32_t NO_SLOT = UINT32_MAX;

/**
 * @ingroup photonic
 * Numbered items that are reused once released. References to them stay valid, unless the store is
 * a std::vector, which is quicker to index.
 */
template <typename Item, typename Store = std::deque<Item>>
class Slots
{
  public:
    /// @return the number of an item in its default state
    uint32_t Take()
    {
        if (m_free.empty())
        {
            m_items.emplace_back();
            return GetCount() - 1;
        }
        const auto slot = m_free.back();
        m_free.pop_back();
        return slot;
    }

    /// Put an item back into its default state, for another use.
    void Release(uint32_t slot)
    {
        m_items[slot] = Item();
        m_free.push_back(slot);
    }

    /// @return the item of that number
    Item& operator[](uint32_t slot)
    {
        return m_items[slot];
    }

    /// @return the item of that number
    const Item& operator[](uint32_t slot) const
    {
        return m_items[slot];
    }

    /// @return how many items there are, taken or not
    uint32_t GetCount() const
    {
        return static_cast<uint32_t>(m_items.size());
    }

    /// @return whether no item is taken
    bool IsEmpty() const
    {
        return m_free.size() == m_items.size();
    }

  private:
    Store m_items;                ///< By number.
    std::vector<uint32_t> m_free; ///< The numbers that are not taken.
};

} // namespace ns3::photonic

#endif // PHOTONIC_SLOTS_H

// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_RING_H
#define PHOTONIC_RING_H

#include <cstdint>
#include <memory>
#include <utility>

namespace ns3::photonic
{

/// A queue in one block of memory that grows as needed. An empty one allocates nothing.
template <typename T>
class Ring
{
  public:
    /// @return the number of items
    uint32_t GetSize() const
    {
        return m_size;
    }

    /// @return whether there are no items
    bool IsEmpty() const
    {
        return m_size == 0;
    }

    /// @return an item, counted from the oldest
    T& operator[](uint32_t index) const
    {
        return m_items[(m_head + index) & (m_capacity - 1)];
    }

    /// Add an item after the newest.
    void Push(T&& item)
    {
        if (m_size == m_capacity)
        {
            Grow();
        }
        (*this)[m_size++] = std::move(item);
    }

    /// @return the oldest item, which is removed
    T Pop()
    {
        T& item = (*this)[0];
        // An idle queue starts again at the front, which is likely to be in the cache.
        m_head = --m_size == 0 ? 0 : m_head + 1;
        return std::move(item);
    }

    /// @return the newest item, which is removed
    T PopNewest()
    {
        return std::move((*this)[--m_size]);
    }

  private:
    /// Double the capacity.
    void Grow()
    {
        const uint32_t capacity = m_capacity == 0 ? 4 : 2 * m_capacity;
        auto items = std::make_unique<T[]>(capacity);
        for (uint32_t i = 0; i < m_size; ++i)
        {
            items[i] = std::move((*this)[i]);
        }
        m_items = std::move(items);
        m_capacity = capacity;
        m_head = 0;
    }

    std::unique_ptr<T[]> m_items; ///< The block.
    uint32_t m_capacity{0};       ///< A power of two, or 0.
    uint32_t m_head{0};           ///< The place of the oldest item.
    uint32_t m_size{0};           ///< The number of items.
};

} // namespace ns3::photonic

#endif // PHOTONIC_RING_H

// SPDX-License-Identifier: GPL-2.0-only

#include "datatypes.h"

#include <algorithm>

namespace ns3::photonic::dumpi
{
namespace
{

/// The predefined datatypes on 64-bit Linux, for files without a table.
constexpr std::array<uint8_t, 28> PREDEFINED = {0, 0,  1, 1, 1, 1, 4, 2, 2, 4,  4,  8, 8, 4,
                                                8, 16, 8, 8, 8, 1, 0, 0, 8, 12, 12, 6, 8, 20};
constexpr uint64_t SATURATED = uint64_t{1} << 60;

uint64_t
Times(uint64_t size, int64_t count)
{
    const uint64_t factor = std::max<int64_t>(0, count);
    uint64_t product = 0;
    return __builtin_mul_overflow(size, factor, &product) ? SATURATED
                                                          : std::min(product, SATURATED);
}

/// @return the elements of a distributed array that fall to one process
uint64_t
CountDarray(const Record& record)
{
    constexpr int32_t BLOCK = 1;
    constexpr int32_t CYCLIC = 2;
    const auto& sizes = record.Array(Argument::DIMS);
    const auto& kinds = record.Array(Argument::DISTRIBUTIONS);
    const auto& blocks = record.Array(Argument::DISTRIBUTION_BLOCKS);
    const auto& grid = record.Array(Argument::GRID);
    uint64_t elements = 1;
    int64_t rank = std::max(0, record[Argument::RANK]);
    // The grid of processes is row-major, whatever the array's order.
    for (size_t d = std::min({sizes.size(), kinds.size(), blocks.size(), grid.size()}); d-- > 0;)
    {
        const int64_t size = std::max(0, sizes[d]);
        const int64_t processes = std::max(1, grid[d]);
        const int64_t coordinate = rank % processes;
        rank /= processes;
        if (kinds[d] != BLOCK && kinds[d] != CYCLIC)
        {
            elements = Times(elements, size);
            continue;
        }
        const int64_t usual = kinds[d] == BLOCK ? (size + processes - 1) / processes : 1;
        const int64_t block = blocks[d] > 0 ? blocks[d] : std::max<int64_t>(1, usual);
        const int64_t cycle = block * processes;
        const int64_t rest = std::clamp<int64_t>(size % cycle - coordinate * block, 0, block);
        elements = Times(elements, size / cycle * block + rest);
    }
    return elements;
}

/// @return how many of its old type a constructor puts in the new one
uint64_t
CountElements(const Record& record)
{
    uint64_t elements = 1;
    switch (record.call->role)
    {
    case Role::TYPE_CONTIGUOUS:
        return Times(1, record[Argument::COUNT]);
    case Role::TYPE_VECTOR:
        return Times(Times(1, record[Argument::COUNT]), record[Argument::BLOCK]);
    case Role::TYPE_INDEXED:
        elements = 0;
        for (int32_t length : record.Array(Argument::BLOCK))
        {
            elements += std::max(0, length);
        }
        return elements;
    case Role::TYPE_SUBARRAY:
        for (int32_t length : record.Array(Argument::DIMS))
        {
            elements = Times(elements, length);
        }
        return elements;
    case Role::TYPE_DARRAY:
        return CountDarray(record);
    default:
        return elements;
    }
}

} // namespace

Datatypes::Datatypes(TypeKnowledge& knowledge, uint64_t assumedSize)
    : m_knowledge(knowledge),
      m_assumedSize(assumedSize)
{
    for (UnknownType& unknown : m_knowledge.unknown)
    {
        unknown.assumed = false;
    }
}

Datatypes::Type&
Datatypes::Find(int32_t id)
{
    const auto [entry, isNew] = m_types.try_emplace(id);
    Type& type = entry->second;
    if (!isNew || id <= 1)
    {
        return type;
    }
    const auto index = static_cast<size_t>(id);
    const auto& table = m_knowledge.table;
    const auto freed = m_freed.find(id);
    const bool listed = index < table.size() && table[index] >= 0;
    if (index < PREDEFINED.size())
    {
        type.size = listed && table[index] > 0 ? table[index] : PREDEFINED[index];
    }
    else if (listed && freed == m_freed.end())
    {
        type.size = table[index];
    }
    else
    {
        // The table keeps only the first size of an id, so after a free it is a guess too.
        if (m_unknownCount == m_knowledge.unknown.size())
        {
            m_knowledge.unknown.push_back(
                {id, freed == m_freed.end() ? m_assumedSize : freed->second});
        }
        type = {m_knowledge.unknown[m_unknownCount].size, m_unknownCount, 1};
        ++m_unknownCount;
    }
    return type;
}

Datatypes::Type
Datatypes::Get(int32_t id, int64_t count)
{
    const Type& type = Find(id);
    if (type.multiple > 0 && count > 0)
    {
        UnknownType& unknown = m_knowledge.unknown[type.unknown];
        unknown.assumed |= !unknown.learnt;
    }
    return {Times(type.size, count), type.unknown, Times(type.multiple, count)};
}

void
Datatypes::Learn(int32_t id, uint64_t size)
{
    Type& type = Find(id);
    if (type.multiple > 0 && size % type.multiple == 0)
    {
        UnknownType& unknown = m_knowledge.unknown[type.unknown];
        unknown.size = size / type.multiple;
        unknown.learnt = true;
    }
    type.size = size;
}

void
Datatypes::Apply(const Record& record)
{
    const int32_t id = record[Argument::TYPE];
    switch (record.call->role)
    {
    case Role::TYPE_FREE:
        if (const auto type = m_types.find(id); type != m_types.end())
        {
            m_freed[id] = type->second.size;
            m_types.erase(type);
        }
        else
        {
            m_freed.emplace(id, m_assumedSize);
        }
        break;
    case Role::TYPE_SIZE:
        if (record[Argument::SIZE] >= 0)
        {
            Learn(id, record[Argument::SIZE]);
        }
        break;
    case Role::TYPE_GET_COUNT:
        if (const int32_t count = record[Argument::COUNT];
            count > 0 && !record.statuses.empty() && record.statuses[0].bytes > 0 &&
            record.statuses[0].bytes % count == 0 && Find(id).multiple > 0)
        {
            Learn(id, record.statuses[0].bytes / count);
        }
        break;
    case Role::TYPE_STRUCT: {
        const auto& lengths = record.Array(Argument::BLOCK);
        const auto& members = record.Array(Argument::TYPE);
        uint64_t size = 0;
        for (size_t i = 0; i < std::min(lengths.size(), members.size()); ++i)
        {
            size = std::min(SATURATED, size + Get(members[i], lengths[i]).size);
        }
        m_types[record[Argument::NEW_TYPE]] = {size};
        break;
    }
    default: {
        const Type type = Get(id, CountElements(record));
        m_types[record[Argument::NEW_TYPE]] = type;
    }
    }
}

} // namespace ns3::photonic::dumpi

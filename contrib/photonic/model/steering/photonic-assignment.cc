// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-assignment.h"

#include <algorithm>
#include <cmath>

namespace ns3::photonic
{

namespace
{

/// Integer costs make ties exact. Keeping every pair of `current` is worth less than one step.
std::vector<int64_t>
MakeCosts(const PodMatrix& weights, const IntList& current)
{
    const size_t size = weights.size();
    double heaviest = 0;
    for (const auto& row : weights)
    {
        heaviest = std::max(heaviest, std::ranges::max(row));
    }
    // A power of two leaves whole weights whole, so that equal sums stay equal.
    int exponent = 0;
    std::frexp(heaviest, &exponent);
    std::vector<int64_t> costs(size * size);
    for (size_t row = 0; row < size; ++row)
    {
        for (size_t column = 0; column < size; ++column)
        {
            const int64_t steps = std::llround(std::ldexp(weights[row][column], 41 - exponent));
            costs[row * size + column] =
                -steps * static_cast<int64_t>(size + 1) - (current[row] == column ? 1 : 0);
        }
    }
    return costs;
}

} // namespace

IntList
FindHeaviestMatching(const PodMatrix& weights, const IntList& current)
{
    const uint32_t size = weights.size();
    const uint32_t none = size;
    const auto costs = MakeCosts(weights, current);
    std::vector<int64_t> rowPrice(size);
    std::vector<int64_t> columnPrice(size);
    IntList columnOf(size, none);
    IntList rowOf(size, none);

    for (uint32_t start = 0; start < size; ++start)
    {
        // Dijkstra's search, over reduced costs, for the cheapest way to a free column.
        std::vector<int64_t> distance(size, INT64_MAX);
        std::vector<bool> isSettled(size);
        IntList reachedFrom(size);
        int64_t length = 0;
        uint32_t column = none;
        for (uint32_t row = start; row != none; row = rowOf[column])
        {
            column = none;
            for (uint32_t next = 0; next < size; ++next)
            {
                if (isSettled[next])
                {
                    continue;
                }
                const int64_t via =
                    length + costs[row * size + next] - rowPrice[row] - columnPrice[next];
                if (via < distance[next])
                {
                    distance[next] = via;
                    reachedFrom[next] = row;
                }
                column = column == none || distance[next] < distance[column] ? next : column;
            }
            isSettled[column] = true;
            length = distance[column];
        }

        rowPrice[start] += length;
        for (uint32_t each = 0; each < size; ++each)
        {
            if (isSettled[each] && each != column)
            {
                rowPrice[rowOf[each]] += length - distance[each];
                columnPrice[each] -= length - distance[each];
            }
        }
        while (column != none)
        {
            rowOf[column] = reachedFrom[column];
            std::swap(columnOf[reachedFrom[column]], column);
        }
    }
    return columnOf;
}

} // namespace ns3::photonic

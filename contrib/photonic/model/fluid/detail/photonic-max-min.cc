// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-max-min.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ns3::photonic
{

double
MaxMinSolver::Resource::GetFillingRate() const
{
    return rising == 0 ? NEVER : std::max(1 - load, 0.0) / risingWeight;
}

double
MaxMinSolver::Resource::GetDueRate() const
{
    return isInDoubt ? std::min(GetFillingRate(), level) : GetFillingRate();
}

uint32_t
MaxMinSolver::AddResource()
{
    m_resources.emplace_back();
    return m_resources.size() - 1;
}

uint32_t
MaxMinSolver::CopyResource(uint32_t original)
{
    const uint32_t number = AddResource();
    auto& copy = m_resources[number];
    copy.load = m_resources[original].load;
    for (const auto& user : m_resources[original].users)
    {
        auto& uses = m_flows[user.other].uses;
        uses.push_back({number, static_cast<uint32_t>(copy.users.size()), user.weight});
        copy.users.push_back({user.other, static_cast<uint32_t>(uses.size() - 1), user.weight});
    }
    return number;
}

void
MaxMinSolver::Add(uint32_t flow, std::span<const Use> uses)
{
    m_flows.resize(std::max<size_t>(m_flows.size(), flow + 1));
    auto& added = m_flows[flow];
    added.rate = 0;
    added.uses.reserve(uses.size());
    for (const auto& [resource, weight] : uses)
    {
        auto& users = m_resources[resource].users;
        added.uses.push_back({resource, static_cast<uint32_t>(users.size()), weight});
        users.push_back({flow, static_cast<uint32_t>(added.uses.size() - 1), weight});
    }
    m_added.push_back(flow);
}

void
MaxMinSolver::Remove(uint32_t flow)
{
    auto& removed = m_flows[flow];
    for (const auto& use : removed.uses)
    {
        auto& resource = m_resources[use.other];
        const auto last = resource.users.back();
        resource.users[use.place] = last;
        m_flows[last.other].uses[last.place].place = use.place;
        resource.users.pop_back();
        resource.load = resource.users.empty() ? 0 : resource.load - use.weight * removed.rate;
        Touch(use.other);
    }
    removed.uses.clear();
}

void
MaxMinSolver::Touch(uint32_t number)
{
    auto& resource = m_resources[number];
    resource.isInDoubt = resource.level != NEVER;
    if (!std::exchange(resource.isTouched, true))
    {
        m_touched.push_back(number);
    }
}

void
MaxMinSolver::Enqueue(uint32_t number)
{
    auto& resource = m_resources[number];
    if (const double due = resource.GetDueRate(); due < resource.queuedAt)
    {
        resource.queuedAt = due;
        m_queue.emplace(due, number);
    }
}

void
MaxMinSolver::Release(uint32_t number)
{
    auto& flow = m_flows[number];
    flow.isRising = true;
    flow.lastSolve = m_solves;
    for (const auto& use : flow.uses)
    {
        auto& resource = m_resources[use.other];
        resource.load -= use.weight * flow.rate;
        resource.risingWeight += use.weight;
        ++resource.rising;
        Touch(use.other);
    }
}

void
MaxMinSolver::Fix(uint32_t number, uint32_t bottleneck)
{
    auto& flow = m_flows[number];
    if (const double level = m_resources[bottleneck].level;
        std::abs(level - flow.rate) > TOLERANCE * level)
    {
        flow.rate = level;
        m_changed.push_back(number);
    }
    flow.isRising = false;
    flow.bottleneck = bottleneck;
    for (const auto& use : flow.uses)
    {
        auto& resource = m_resources[use.other];
        resource.load += use.weight * flow.rate;
        resource.risingWeight = --resource.rising == 0 ? 0 : resource.risingWeight - use.weight;
    }
}

void
MaxMinSolver::HandleFull(uint32_t number)
{
    auto& resource = m_resources[number];
    const double rate = resource.GetFillingRate();
    const uint32_t rising = resource.rising;
    for (const auto& user : resource.users)
    {
        if (const auto& flow = m_flows[user.other];
            flow.lastSolve != m_solves && flow.rate > rate * (1 + 2 * TOLERANCE))
        {
            Release(user.other);
        }
    }
    if (resource.rising > rising)
    {
        return;
    }
    resource.level = rate;
    resource.isInDoubt = false;
    for (const auto& user : resource.users)
    {
        if (m_flows[user.other].isRising)
        {
            Fix(user.other, number);
        }
    }
}

void
MaxMinSolver::HandleDoubt(uint32_t number)
{
    auto& resource = m_resources[number];
    resource.isInDoubt = false;
    if (resource.rising == 0 && resource.load >= 1 - TOLERANCE)
    {
        return;
    }
    resource.level = NEVER;
    for (const auto& user : resource.users)
    {
        if (const auto& flow = m_flows[user.other];
            flow.lastSolve != m_solves && flow.bottleneck == number)
        {
            Release(user.other);
        }
    }
}

const std::vector<uint32_t>&
MaxMinSolver::Solve()
{
    ++m_solves;
    m_changed.clear();
    for (const auto flow : m_added)
    {
        Release(flow);
    }
    m_added.clear();
    while (true)
    {
        for (const auto touched : m_touched)
        {
            m_resources[touched].isTouched = false;
            Enqueue(touched);
        }
        m_touched.clear();
        if (m_queue.empty())
        {
            return m_changed;
        }
        const auto [rate, number] = m_queue.top();
        m_queue.pop();
        auto& resource = m_resources[number];
        if (resource.queuedAt != rate)
        {
            continue;
        }
        resource.queuedAt = NEVER;
        // Flows that were fixed elsewhere since it was queued may have left it more room.
        const double reached = rate * (1 + TOLERANCE);
        if (resource.GetFillingRate() <= reached)
        {
            HandleFull(number);
        }
        else if (resource.isInDoubt && resource.level <= reached)
        {
            HandleDoubt(number);
        }
        Enqueue(number);
    }
}

} // namespace ns3::photonic

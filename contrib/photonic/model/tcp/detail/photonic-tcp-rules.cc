// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-tcp-rules.h"

#include "ns3/photonic-tcp-socket.h"

#include <algorithm>

namespace ns3::photonic
{

namespace
{

constexpr uint8_t MAX_WINDOW_SHIFT = 14;
constexpr uint32_t STAMP_OPTION_BYTES = 12;

} // namespace

DataRate
TcpHost::GetLinkRate() const
{
    if (const DataRate known = interface->GetLinkRate(); known.GetBitRate() > 0)
    {
        return known;
    }
    const auto rates = device->GetLinkRates();
    return rates.empty() ? DataRate() : *std::max_element(rates.begin(), rates.end());
}

TcpRules::TcpRules(TcpContext& shared)
    : context(&shared),
      millisecond(MilliSeconds(1).GetTimeStep()),
      minRto(shared.settings.minRto.GetTimeStep()),
      initialRto(shared.settings.initialRto.GetTimeStep()),
      maxRto(GetMaxRto().GetTimeStep()),
      tick(shared.settings.timerTick.GetTimeStep()),
      delayedAckTimeout(shared.settings.delayedAckTimeout.GetTimeStep()),
      rtoJitter(shared.settings.rtoJitter),
      mss(shared.settings.mss),
      initialWindow(shared.settings.initialWindow),
      delayedAckCount(shared.settings.delayedAckCount),
      dupAckThreshold(shared.settings.dupAckThreshold),
      retries(shared.settings.retries),
      evenSynTimeouts(shared.settings.evenSynTimeouts),
      receiveBuffer(shared.settings.receiveBuffer),
      maxReceiveBuffer(shared.settings.maxReceiveBuffer),
      sendBuffer(shared.settings.sendBuffer),
      maxSendBuffer(shared.settings.maxSendBuffer),
      sack(shared.settings.sack),
      timestamps(shared.settings.timestamps),
      ecn(shared.settings.ecn),
      pacing(shared.settings.pacing),
      offload(shared.settings.segmentationOffload),
      probesInRecovery(shared.settings.profile == "datacenter"),
      slowStartAfterIdle(shared.settings.slowStartAfterIdle)
{
    ChooseWindowShift();
}

void
TcpRules::ChooseWindowShift()
{
    windowShift = 0;
    while (scalesWindow && windowShift < MAX_WINDOW_SHIFT &&
           (maxReceiveBuffer - 1) >> windowShift > UINT16_MAX)
    {
        ++windowShift;
    }
    peerWindowShift = windowShift;
}

void
TcpRules::AddSynOptions(TcpSegment& syn) const
{
    syn.mss = mss + (timestamps ? STAMP_OPTION_BYTES : 0);
    syn.permitsSack = sack;
    if (scalesWindow)
    {
        syn.windowShift = windowShift;
    }
    if (ecn)
    {
        syn.flags |= TcpHeader::ECE | (syn.Has(TcpHeader::ACK) ? 0 : TcpHeader::CWR);
    }
}

void
TcpRules::AgreeWith(const TcpSegment& syn)
{
    sack = sack && syn.permitsSack;
    timestamps = timestamps && syn.hasStamps;
    ecn = ecn && syn.Has(TcpHeader::ECE);
    scalesWindow = scalesWindow && syn.windowShift;
    windowShift = scalesWindow ? windowShift : 0;
    peerWindowShift = scalesWindow ? std::min(syn.windowShift.value_or(0), MAX_WINDOW_SHIFT) : 0;
    if (syn.mss > STAMP_OPTION_BYTES)
    {
        mss = std::min(mss, syn.mss - (timestamps ? STAMP_OPTION_BYTES : 0));
    }
    state->m_segmentSize = mss;
}

void
TcpRules::UseState(const Ptr<TcpSocketState>& shared)
{
    state = shared;
    state->m_segmentSize = mss;
    state->m_initialCWnd = initialWindow;
    state->m_initialSsThresh = initialThreshold;
    state->m_pacing = pacing;
    isDctcp = state->m_ecnMode == TcpSocketState::DctcpEcn;
}

Ticks
TcpRules::RoundToWheel(Ticks now, Ticks delay) const
{
    // Linux keeps timers in wheels of 64 slots, each wheel eight times coarser than the one
    // before. A timer fires at the end of its slot.
    constexpr Ticks SLOTS = 63;
    const Ticks ticks = (delay + tick - 1) / tick;
    int shift = 0;
    while (ticks >= SLOTS << shift)
    {
        shift += 3;
    }
    return ((((now / tick + ticks) >> shift) + 1) << shift) * tick;
}

} // namespace ns3::photonic

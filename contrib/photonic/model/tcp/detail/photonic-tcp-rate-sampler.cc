// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-tcp-rate-sampler.h"

#include <algorithm>

namespace ns3::photonic
{

void
RateSampler::NotifySent(uint32_t place, Ticks now, bool isAlone)
{
    if (isAlone)
    {
        m_present.deliveredAt = m_present.sentAt = now;
    }
    if (place == m_atSend.GetSize())
    {
        m_atSend.Push({});
    }
    m_atSend[place] = m_present;
}

void
RateSampler::NotifyDelivered(uint32_t place, uint32_t bytes, Ticks sentAt, Ticks now)
{
    m_present.delivered += bytes;
    m_present.deliveredAt = now;
    m_present.isOutOfData = m_present.isOutOfData && m_present.delivered <= m_gapEnd;
    if (!m_start || m_atSend[place].delivered >= m_start->delivered)
    {
        m_start = m_atSend[place];
        m_present.sentAt = sentAt;
    }
}

void
RateSampler::ForgetOldest()
{
    m_atSend.Pop();
}

void
RateSampler::NotifyOutOfData(uint32_t inFlight)
{
    m_present.isOutOfData = true;
    m_gapEnd = m_present.delivered + inFlight;
}

TcpRateOps::TcpRateSample
RateSampler::TakeSample(Ticks now, Ticks leastRoundTrip)
{
    TcpRateOps::TcpRateSample sample;
    sample.m_delivered = -1;
    if (!m_start)
    {
        return sample;
    }
    const Progress start = *m_start;
    m_start.reset();
    sample.m_priorDelivered = static_cast<uint32_t>(start.delivered);
    sample.m_priorTime = TimeStep(start.deliveredAt);
    sample.m_isAppLimited = start.isOutOfData;
    sample.m_sendElapsed = TimeStep(std::max<Ticks>(m_present.sentAt - start.sentAt, 0));
    sample.m_ackElapsed = TimeStep(now - start.deliveredAt);
    sample.m_delivered = static_cast<int32_t>(m_present.delivered - start.delivered);
    // Acknowledgements can bunch up, and so can sending, but the longer of the two is true.
    const Time interval = Max(sample.m_sendElapsed, sample.m_ackElapsed);
    if (interval.GetTimeStep() >= std::max<Ticks>(leastRoundTrip, 1))
    {
        sample.m_interval = interval;
        sample.m_deliveryRate =
            DataRate(static_cast<uint64_t>(8.0 * sample.m_delivered / interval.GetSeconds()));
    }
    return sample;
}

TcpRateOps::TcpRateConnection
RateSampler::GetTotals() const
{
    TcpRateOps::TcpRateConnection totals;
    totals.m_delivered = m_present.delivered;
    totals.m_deliveredTime = TimeStep(m_present.deliveredAt);
    totals.m_firstSentTime = TimeStep(m_present.sentAt);
    totals.m_appLimited = m_present.isOutOfData ? std::max<uint32_t>(m_gapEnd, 1) : 0;
    return totals;
}

} // namespace ns3::photonic

// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-tcp-segment.h"

#include "ns3/tcp-option-rfc793.h"
#include "ns3/tcp-option-sack-permitted.h"
#include "ns3/tcp-option-sack.h"
#include "ns3/tcp-option-ts.h"
#include "ns3/tcp-option-winscale.h"

namespace ns3::photonic
{

TcpSegment
TcpSegment::FromHeader(const TcpHeader& header, uint32_t length)
{
    TcpSegment segment;
    segment.sequence = header.GetSequenceNumber().GetValue();
    segment.ack = header.GetAckNumber().GetValue();
    segment.length = length;
    segment.window = header.GetWindowSize();
    segment.flags = header.GetFlags();
    for (const auto& option : header.GetOptionList())
    {
        switch (option->GetKind())
        {
        case TcpOption::MSS:
            segment.mss = StaticCast<const TcpOptionMSS>(option)->GetMSS();
            break;
        case TcpOption::WINSCALE:
            segment.windowShift = StaticCast<const TcpOptionWinScale>(option)->GetScale();
            break;
        case TcpOption::SACKPERMITTED:
            segment.permitsSack = true;
            break;
        case TcpOption::SACK:
            for (const auto& [begin, end] : StaticCast<const TcpOptionSack>(option)->GetSackList())
            {
                segment.blocks.at(segment.blockCount++) = {begin.GetValue(), end.GetValue()};
            }
            break;
        case TcpOption::TS:
            segment.hasStamps = true;
            segment.stamp = StaticCast<const TcpOptionTS>(option)->GetTimestamp();
            segment.echo = StaticCast<const TcpOptionTS>(option)->GetEcho();
            break;
        default:
            break;
        }
    }
    return segment;
}

TcpHeader
TcpSegment::ToHeader(uint16_t sourcePort, uint16_t destinationPort) const
{
    TcpHeader header;
    header.SetSourcePort(sourcePort);
    header.SetDestinationPort(destinationPort);
    header.SetSequenceNumber(SequenceNumber32(sequence));
    header.SetAckNumber(SequenceNumber32(ack));
    header.SetWindowSize(window);
    header.SetFlags(flags);
    if (mss)
    {
        const auto option = CreateObject<TcpOptionMSS>();
        option->SetMSS(mss);
        header.AppendOption(option);
    }
    if (permitsSack)
    {
        header.AppendOption(CreateObject<TcpOptionSackPermitted>());
    }
    if (hasStamps)
    {
        const auto option = CreateObject<TcpOptionTS>();
        option->SetTimestamp(stamp);
        option->SetEcho(echo);
        header.AppendOption(option);
    }
    if (windowShift)
    {
        const auto option = CreateObject<TcpOptionWinScale>();
        option->SetScale(*windowShift);
        header.AppendOption(option);
    }
    if (blockCount)
    {
        const auto option = CreateObject<TcpOptionSack>();
        for (uint8_t i = 0; i < blockCount; ++i)
        {
            option->AddSackBlock(
                {SequenceNumber32(blocks[i].begin), SequenceNumber32(blocks[i].end)});
        }
        header.AppendOption(option);
    }
    return header;
}

} // namespace ns3::photonic

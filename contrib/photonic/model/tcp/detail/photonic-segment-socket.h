// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_SEGMENT_SOCKET_H
#define PHOTONIC_SEGMENT_SOCKET_H

#include "photonic-tcp-receiver.h"
#include "photonic-tcp-sender.h"

#include "ns3/photonic-tcp-socket.h"

namespace ns3::photonic
{

/**
 * An ns-3 socket in front of a TcpSender and a TcpReceiver. It turns their segments into packets
 * and back, and fires TcpSocketBase's trace sources, none of whose own protocol runs.
 */
class SegmentSocket : public ProfiledTcpSocket
{
  public:
    /// Make a socket that copies a prototype, whose attributes CreateObject would reset.
    template <typename Derived, typename... Arguments>
    static Ptr<Derived> MakeCopy(Arguments&&... arguments)
    {
        return Ptr<Derived>(new Derived(std::forward<Arguments>(arguments)...), false);
    }

    /// @param prototype has the settings @param host whose socket it is
    SegmentSocket(const ProfiledTcpSocket& prototype, const Ptr<HostTcp>& host);

    bool Take(const Ptr<Packet>& packet,
              const Ipv4Header& header,
              bool isSyn,
              const Ptr<Ipv4Interface>& interface) override;
    void PrefetchParts() const override;

  protected:
    /// A segment that has arrived.
    struct Arrival
    {
        TcpSegment segment;      ///< Its header, as the protocol reads it.
        Ptr<Packet> payload;     ///< What follows that.
        const TcpHeader& header; ///< Its header, with the ports.
        const Ipv4Header& ip;    ///< Its addresses and congestion mark.

        /// @return whether a queue has marked it
        bool IsMarked() const
        {
            return ip.GetEcn() == Ipv4Header::ECN_CE;
        }
    };

    /// Act on a segment.
    virtual void Receive(const Arrival& arrival) = 0;
    /// Send a segment through IPv4, unless the socket has closed.
    void Transmit(const TcpSegment& segment, const Ptr<Packet>& payload, bool isRepeat);
    /// Bring the trace sources of the sending half up to date.
    void Show(const TcpSender& sender);

    uint8_t m_windowShift{0};     ///< Of the windows that are sent, for their trace source.
    uint8_t m_peerWindowShift{0}; ///< Of those that arrive.
};

} // namespace ns3::photonic

#endif // PHOTONIC_SEGMENT_SOCKET_H

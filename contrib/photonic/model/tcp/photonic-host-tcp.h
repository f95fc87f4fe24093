// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_HOST_TCP_H
#define PHOTONIC_HOST_TCP_H

#include "photonic-small-queue.h"
#include "photonic-tcp-socket.h"

#include "ns3/tcp-l4-protocol.h"

#include <array>
#include <unordered_map>

namespace ns3
{
class Ipv4L3Protocol;
}

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * ns-3's TCP on a host. Once it has a profile, "ns3::TcpSocketFactory" makes sockets with that
 * profile, and a segment finds its socket by hashing where ns-3 would search them all.
 */
class HostTcp : public TcpL4Protocol
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// Make later sockets copies of this one.
    void SetPrototype(Ptr<const ProfiledTcpSocket> prototype);
    /// @return a socket for an application: with the profile if there is one, else ns-3's own
    Ptr<Socket> CreateApplicationSocket();
    /// Take in a socket of the transport's own. @param isListed whether to put it in SocketList
    void Adopt(Ptr<ProfiledTcpSocket> socket, bool isListed);
    /// @return the host
    Ptr<Node> GetNode() const;

    /// @return what holds the host's sockets back while its device is busy
    SmallQueue& GetSmallQueue()
    {
        return m_smallQueue;
    }

    /// @return what tells a connection from the host's others
    static uint64_t GetKey(Ipv4Address peer, uint16_t peerPort, uint16_t localPort)
    {
        return uint64_t{peer.Get()} << 32 | uint32_t{peerPort} << 16 | localPort;
    }

    /// Hand the segments that have this key to a socket, which unregisters before it is deleted.
    void Register(uint64_t key, ProfiledTcpSocket* socket);
    /// Undo Register, unless another socket has taken the key since.
    void Unregister(uint64_t key, const ProfiledTcpSocket* socket);

    /// Take a device's IPv4 packets from the node, and pass them to ns-3's IPv4 with a warm cache.
    void Serve(Ptr<NetDevice> device);

    using TcpL4Protocol::Receive;
    RxStatus Receive(Ptr<Packet> segment,
                     const Ipv4Header& header,
                     Ptr<Ipv4Interface> interface) override;

  protected:
    void NotifyNewAggregate() override;
    void DoDispose() override;

  private:
    /// A connected socket and its key.
    using Entry = std::pair<uint64_t, ProfiledTcpSocket*>;

    /// @return the socket that has a key, or null
    ProfiledTcpSocket* Find(uint64_t key);

    std::array<Entry, 2> m_recent{};          ///< Those last found, newest first.
    Ipv4L3Protocol* m_ipv4{nullptr};          ///< The host's IPv4.
    std::array<const void*, 4> m_onTheWay{};  ///< The small objects that each packet passes.
    SmallQueue m_smallQueue;                  ///< Holds sockets back.
    bool m_hasOwnSockets{false};              ///< Whether Adopt has been called.
    Ptr<Node> m_host;                         ///< The node.
    Ptr<const ProfiledTcpSocket> m_prototype; ///< The profile, or null.
    std::unordered_map<uint64_t, ProfiledTcpSocket*> m_connected; ///< By key.
};

} // namespace ns3::photonic

#endif // PHOTONIC_HOST_TCP_H

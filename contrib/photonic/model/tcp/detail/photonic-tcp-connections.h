// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TCP_CONNECTIONS_H
#define PHOTONIC_TCP_CONNECTIONS_H

#include "../../network/detail/photonic-connection-sharing.h"

#include "ns3/photonic-host-tcp.h"
#include "ns3/photonic-tcp-connection.h"
#include "ns3/photonic-topology.h"

#include <bit>
#include <unordered_map>

namespace ns3::photonic
{

/// What tells one of the transport's connections from the others.
struct ConnectionKey
{
    uint64_t source : 24;      ///< The host that sends.
    uint64_t destination : 24; ///< The host that receives.
    uint64_t port : 16;        ///< The sender's. The receiver's is TcpConnection::RECEIVING_PORT.

    /// @return all three as one number
    uint64_t Pack() const
    {
        return std::bit_cast<uint64_t>(*this);
    }

    /// @return whether the connection is that of one flow, and closes when that is done
    bool IsOfFlow() const
    {
        return port < TcpConnection::RECEIVING_PORT;
    }
};

/// One of the transport's connections, of either recovery.
class CarryingConnection
{
  public:
    virtual ~CarryingConnection() = default;
    /// Send a transfer after those before it.
    virtual void Carry(const Transfer& transfer) = 0;
    /// @return whether a transfer has yet to arrive
    virtual bool IsBusy() const = 0;
    /// Tell the stall observer of the wait for data that the run ends in.
    virtual void ReportWait() = 0;
};

/// The connections that carry a transport's transfers: it opens them, finds them and closes them.
class TcpConnections
{
  public:
    /**
     * @param context the settings and counters
     * @param topology an installed network
     * @param prototype that of the connections' sockets; null to send plain frames without any
     * @param sharing which transfers share a connection
     */
    TcpConnections(std::shared_ptr<TcpContext> context,
                   const Topology& topology,
                   Ptr<const ProfiledTcpSocket> prototype,
                   Connections sharing);
    ~TcpConnections();

    /// Say who is told of the transfers.
    void SetListener(TransferListener* listener);
    /// Send a transfer, on a connection that is opened if need be.
    void Carry(const Transfer& transfer);
    /// Delete a connection that has done its work.
    void Close(ConnectionKey key);
    /// Tell the stall observer of the waits for data that the run ends in.
    void ReportWaits();

    /// @return the connections that have been opened
    uint64_t GetOpened() const
    {
        return m_opened;
    }

    /// @return the flows that found another on their connection
    uint64_t GetFlowsBehind() const
    {
        return m_flowsBehind;
    }

    /// @return the settings, and who is told of transfers and stalls
    const TcpConnection::Owner& GetOwner() const
    {
        return m_owner;
    }

    /// @return the settings and counters
    TcpContext& GetContext() const
    {
        return *m_context;
    }

    /// @return the prototype of the sockets, or null
    const Ptr<const ProfiledTcpSocket>& GetPrototype() const
    {
        return m_prototype;
    }

    /// @return a host's TCP, if there is a prototype
    Ptr<HostTcp> GetHostTcp(uint32_t host) const;

  private:
    class Host;

    /// @return the key of the connection for a transfer, which may not be open yet
    ConnectionKey ChooseKey(const Transfer& transfer);
    /// @return a new connection
    std::unique_ptr<CarryingConnection> Open(ConnectionKey key, uint8_t priority);

    std::shared_ptr<TcpContext> m_context;    ///< See GetContext.
    Ptr<const ProfiledTcpSocket> m_prototype; ///< See GetPrototype.
    TcpConnection::Owner m_owner;             ///< See GetOwner.
    Connections m_sharing;                    ///< Which transfers share a connection.
    std::vector<Host> m_hosts;                ///< By number.
    std::unordered_map<uint64_t, std::unique_ptr<CarryingConnection>> m_open; ///< By packed key.
    uint64_t m_opened{0};                                                     ///< See GetOpened.
    uint64_t m_flowsBehind{0}; ///< See GetFlowsBehind.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TCP_CONNECTIONS_H

// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CONNECTION_H
#define PHOTONIC_CONNECTION_H

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ns3::photonic::detail
{

/**
 * One end of a socket pair, whose other end goes to a process of the Python package. What crosses
 * it are parts: each is its length, as a uint64_t, and then its bytes.
 */
class Connection
{
  public:
    /// @return two ends that are joined @throws std::system_error
    static std::pair<Connection, Connection> MakePair();

    Connection(Connection&& other) noexcept;
    ~Connection();

    /// @return the socket's file descriptor
    int GetDescriptor() const;

    /// Give a copy of this end to whoever reads another socket. @return whether anyone does
    bool PassThrough(int socket) const;

    /**
     * Send a request and wait for its answer, whose first part is an error message or empty.
     * @param place what an error is about; if empty, the message begins with that
     * @param request the parts to send
     * @param count the parts of the answer, after the first
     * @return those parts; nothing if the other process has gone
     * @throws InputError with the error message
     */
    std::optional<std::vector<std::string>> Ask(const std::string& place,
                                                const std::vector<std::string_view>& request,
                                                size_t count) const;

  private:
    /// @param descriptor a socket, which this will close
    explicit Connection(int descriptor);
    /// @return whether so many bytes came
    bool Read(void* bytes, size_t count) const;

    int m_descriptor; ///< The socket, or -1.
};

} // namespace ns3::photonic::detail

#endif // PHOTONIC_CONNECTION_H

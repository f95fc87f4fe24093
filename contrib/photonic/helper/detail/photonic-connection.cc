// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-connection.h"

#include "ns3/photonic-input-error.h"

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fcntl.h>
#include <sys/socket.h>
#include <system_error>
#include <unistd.h>

namespace ns3::photonic::detail
{

namespace
{

/// Repeats a call of send or recv until all bytes are done. @return whether they are
template <typename Transfer>
bool
TransferAll(char* bytes, size_t count, Transfer transfer)
{
    while (count > 0)
    {
        const auto done = transfer(bytes, count);
        if (done > 0)
        {
            bytes += done;
            count -= done;
        }
        else if (done == 0 || errno != EINTR)
        {
            return false;
        }
    }
    return true;
}

} // namespace

std::pair<Connection, Connection>
Connection::MakePair()
{
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
    {
        throw std::system_error(errno, std::generic_category(), "socketpair");
    }
    return {Connection(ends[0]), Connection(ends[1])};
}

Connection::Connection(int descriptor)
    : m_descriptor(descriptor)
{
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

Connection::Connection(Connection&& other) noexcept
    : m_descriptor(std::exchange(other.m_descriptor, -1))
{
}

Connection::~Connection()
{
    if (m_descriptor >= 0)
    {
        close(m_descriptor);
    }
}

int
Connection::GetDescriptor() const
{
    return m_descriptor;
}

bool
Connection::PassThrough(int socket) const
{
    char byte = 0;
    iovec data{&byte, 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr message{};
    message.msg_iov = &data;
    message.msg_iovlen = 1;
    message.msg_control = control.data();
    message.msg_controllen = control.size();
    auto* header = CMSG_FIRSTHDR(&message);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(sizeof(int));
    std::memcpy(CMSG_DATA(header), &m_descriptor, sizeof(int));
    return sendmsg(socket, &message, MSG_NOSIGNAL) == 1;
}

bool
Connection::Read(void* bytes, size_t count) const
{
    return TransferAll(static_cast<char*>(bytes), count, [this](char* rest, size_t left) {
        return recv(m_descriptor, rest, left, 0);
    });
}

std::optional<std::vector<std::string>>
Connection::Ask(const std::string& place,
                const std::vector<std::string_view>& request,
                size_t count) const
{
    std::string bytes;
    for (const auto part : request)
    {
        const uint64_t length = part.size();
        bytes.append(reinterpret_cast<const char*>(&length), sizeof(length)).append(part);
    }
    // If this fails, the reason may still wait to be read.
    TransferAll(bytes.data(), bytes.size(), [this](char* rest, size_t left) {
        return send(m_descriptor, rest, left, MSG_NOSIGNAL);
    });

    std::vector<std::string> answer(count + 1);
    for (auto& part : answer)
    {
        uint64_t length = 0;
        if (!Read(&length, sizeof(length)) || !Read(part.assign(length, 0).data(), length))
        {
            return std::nullopt;
        }
        if (const auto& error = answer[0]; !error.empty())
        {
            const auto colon = place.empty() ? error.find(": ") : std::string::npos;
            throw colon == std::string::npos
                ? InputError(place, error)
                : InputError(error.substr(0, colon), error.substr(colon + 2));
        }
    }
    answer.erase(answer.begin());
    return answer;
}

} // namespace ns3::photonic::detail

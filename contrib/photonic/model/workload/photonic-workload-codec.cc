// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-workload-codec.h"

#include "ns3/photonic-input-error.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace ns3::photonic
{
namespace
{

constexpr size_t STORED_BLOCK = BlockFile::CONTENT + BlockFile::CHECKSUM;

/// The bits that say which fields of an operation are stored; the others have their defaults.
enum Field : uint32_t
{
    CALL = 1 << 0,
    PEER = 1 << 1,
    TAG = 1 << 2,
    BYTES = 1 << 3,
    PICOSECONDS = 1 << 4,
    REQUEST = 1 << 5,
    REQUESTS = 1 << 6,
    COMMUNICATOR = 1 << 7,
    COLLECTIVE_KIND = 1 << 8,
    LANE = 1 << 9,
    NEEDED = 1 << 10,
    AFTER = 1 << 11,
    AFTER_START = 1 << 12,
    COUNTS = 1 << 13,
    RECEIVE_COUNTS = 1 << 14,
    ELEMENT_BYTES = 1 << 15,
    USES_LANE = 1 << 16,
    ALL_FIELDS = (1 << 17) - 1,
};

/// FNV-1a, started from the block's index so that a misplaced block shows too.
uint32_t
Checksum(uint64_t index, const BlockFile::Block& block, size_t size)
{
    uint32_t sum = 2166136261U ^ static_cast<uint32_t>(index);
    for (size_t i = 0; i < size; ++i)
    {
        sum = (sum ^ block[i]) * 16777619U;
    }
    return sum;
}

uint64_t
ZigZag(int64_t value)
{
    return (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
}

int64_t
UnZigZag(uint64_t value)
{
    return static_cast<int64_t>((value >> 1) ^ (0 - (value & 1)));
}

} // namespace

void
ResetOperation(Operation& operation)
{
    operation.kind = OperationKind::COMPUTE;
    operation.mode = SendMode::STANDARD;
    operation.collective = CollectiveKind::BARRIER;
    operation.peer = operation.tag = 0;
    operation.communicator = operation.lane = operation.needed = operation.call = 0;
    operation.bytes = operation.picoseconds = operation.request = operation.record = 0;
    operation.elementBytes = 0;
    operation.usesLane = false;
    operation.requests.clear();
    operation.after.clear();
    operation.afterStart.clear();
    operation.counts.clear();
    operation.receiveCounts.clear();
}

BlockFile::BlockFile(const std::string& path)
    : m_path(path),
      m_descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK))
{
    if (m_descriptor < 0)
    {
        throw InputError(path, std::strerror(errno));
    }
    struct stat status = {};
    if (fstat(m_descriptor, &status) != 0 || !S_ISREG(status.st_mode))
    {
        close(m_descriptor);
        throw InputError(path, "not a workload file; make one with `photonic trace convert`");
    }
    m_stored = status.st_size;
}

BlockFile::~BlockFile()
{
    close(m_descriptor);
}

uint64_t
BlockFile::GetSize() const
{
    const uint64_t rest = m_stored % STORED_BLOCK;
    return m_stored / STORED_BLOCK * CONTENT + (rest > CHECKSUM ? rest - CHECKSUM : 0);
}

std::string
BlockFile::Peek(size_t bytes) const
{
    std::string text(bytes, '\0');
    text.resize(std::max<ssize_t>(0, pread(m_descriptor, text.data(), bytes, 0)));
    return text;
}

void
BlockFile::Read(uint64_t index, Block& block) const
{
    const ssize_t stored = pread(m_descriptor, block.data(), block.size(), index * STORED_BLOCK);
    const size_t size = std::min<uint64_t>(CONTENT, GetSize() - index * CONTENT);
    if (stored != static_cast<ssize_t>(size + CHECKSUM))
    {
        Fail(index * CONTENT, "the file could not be read, or changed while it was open");
    }
    uint32_t sum = 0;
    for (size_t i = 0; i < CHECKSUM; ++i)
    {
        sum |= uint32_t{block[size + i]} << (8 * i);
    }
    if (sum != Checksum(index, block, size))
    {
        Fail(index * CONTENT, "wrong checksum: the workload file is damaged or cut short");
    }
}

void
BlockFile::Fail(uint64_t position, const std::string& cause) const
{
    throw InputError(m_path, "offset ", position + position / CONTENT * CHECKSUM, ": ", cause);
}

WorkloadDecoder::WorkloadDecoder(std::shared_ptr<const BlockFile> file,
                                 uint64_t begin,
                                 uint64_t end)
    : m_file(std::move(file)),
      m_position(begin),
      m_end(end),
      m_loadedEnd(begin)
{
    if (begin > end || end > m_file->GetSize())
    {
        m_file->Fail(m_file->GetSize(), "a section lies outside the file");
    }
}

void
WorkloadDecoder::Load()
{
    if (AtEnd())
    {
        Fail("a section ends in the middle of an entry");
    }
    const uint64_t index = m_position / BlockFile::CONTENT;
    m_file->Read(index, m_block);
    m_blockBegin = index * BlockFile::CONTENT;
    m_loadedEnd = std::min(m_end, m_blockBegin + BlockFile::CONTENT);
}

void
WorkloadDecoder::Fail(const std::string& cause) const
{
    m_file->Fail(m_position, cause);
}

uint64_t
WorkloadDecoder::Number(uint64_t limit)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7)
    {
        const uint8_t byte = Byte();
        value |= uint64_t{byte & 0x7fU} << shift;
        if (byte < 0x80)
        {
            if (value > limit)
            {
                Fail(std::to_string(value) + " is above the limit of " + std::to_string(limit));
            }
            return value;
        }
    }
    Fail("a number is longer than 64 bits");
}

uint64_t
WorkloadDecoder::Length()
{
    const uint64_t length = Number();
    if (length > m_end - m_position)
    {
        Fail("a list of " + std::to_string(length) + " entries runs past the end of its section");
    }
    return length;
}

std::string
WorkloadDecoder::Text()
{
    std::string text(Length(), '\0');
    std::generate(text.begin(), text.end(), [this] { return static_cast<char>(Byte()); });
    return text;
}

void
WorkloadDecoder::ReadRequests(std::vector<uint64_t>& requests)
{
    for (uint64_t left = Length(); left > 0; --left)
    {
        const uint64_t back = Number();
        if (back >= m_request)
        {
            Fail("an operation names a request that no earlier one made");
        }
        requests.push_back(m_request - back);
    }
}

void
WorkloadDecoder::Read(Operation& operation)
{
    ResetOperation(operation);
    const uint8_t head = Byte();
    operation.kind = static_cast<OperationKind>(head & 15);
    operation.mode = static_cast<SendMode>(head >> 4);
    if (operation.kind > OperationKind::COLLECTIVE || operation.mode > SendMode::SIGNAL)
    {
        Fail("unknown operation " + std::to_string(head));
    }
    const uint64_t fields = Number(ALL_FIELDS);
    const auto number = [&](Field field, uint64_t limit) {
        return (fields & field) ? Number(limit) : 0;
    };
    operation.record = m_record += UnZigZag(Number());
    operation.call = number(CALL, UINT16_MAX);
    operation.peer = UnZigZag(number(PEER, UINT32_MAX));
    operation.tag = UnZigZag(number(TAG, UINT32_MAX));
    operation.bytes = number(BYTES, INT64_MAX);
    operation.picoseconds = number(PICOSECONDS, UINT64_MAX);
    const uint64_t step = number(REQUEST, UINT64_MAX - m_request);
    operation.communicator = number(COMMUNICATOR, UINT32_MAX);
    operation.collective = static_cast<CollectiveKind>(
        number(COLLECTIVE_KIND, static_cast<uint64_t>(CollectiveKind::REDUCE_SCATTER)));
    operation.lane = number(LANE, UINT32_MAX);
    operation.needed = number(NEEDED, UINT32_MAX);
    operation.elementBytes = number(ELEMENT_BYTES, UINT32_MAX);
    operation.usesLane = (fields & USES_LANE) != 0;
    for (auto [field, list] : {std::pair{REQUESTS, &operation.requests},
                               std::pair{AFTER, &operation.after},
                               std::pair{AFTER_START, &operation.afterStart}})
    {
        if (fields & field)
        {
            ReadRequests(*list);
        }
    }
    for (auto [field, list] : {std::pair{COUNTS, &operation.counts},
                               std::pair{RECEIVE_COUNTS, &operation.receiveCounts}})
    {
        for (uint64_t left = (fields & field) ? Length() : 0; left > 0; --left)
        {
            list->push_back(Number(INT64_MAX));
        }
    }
    if (step > 0)
    {
        operation.request = m_request += step;
    }
}

WorkloadEncoder::WorkloadEncoder(const std::string& path)
    : m_path(path),
      m_stream(path, std::ios::binary)
{
    if (!m_stream)
    {
        throw InputError(path, std::strerror(errno));
    }
}

void
WorkloadEncoder::Flush()
{
    const uint32_t sum = Checksum(m_blocks++, m_block, m_used);
    for (size_t i = 0; i < BlockFile::CHECKSUM; ++i)
    {
        m_block[m_used + i] = sum >> (8 * i);
    }
    m_stream.write(reinterpret_cast<const char*>(m_block.data()), m_used + BlockFile::CHECKSUM);
    m_used = 0;
    if (!m_stream)
    {
        throw InputError(m_path, std::strerror(errno));
    }
}

void
WorkloadEncoder::Close()
{
    if (m_used > 0)
    {
        Flush();
    }
    m_stream.close();
    if (!m_stream)
    {
        throw InputError(m_path, std::strerror(errno));
    }
}

uint64_t
WorkloadEncoder::GetPosition() const
{
    return m_blocks * BlockFile::CONTENT + m_used;
}

void
WorkloadEncoder::Number(uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
    {
        Byte(value | 0x80);
    }
    Byte(value);
}

void
WorkloadEncoder::Text(const std::string& text)
{
    Number(text.size());
    for (char character : text)
    {
        Byte(character);
    }
}

void
WorkloadEncoder::BeginProgram()
{
    m_request = m_record = 0;
}

void
WorkloadEncoder::Write(const Operation& operation)
{
    if (operation.request != 0 && operation.request <= m_request)
    {
        throw std::invalid_argument("requests must grow along a program");
    }
    const std::pair<Field, uint64_t> numbers[] = {
        {CALL, operation.call},
        {PEER, ZigZag(operation.peer)},
        {TAG, ZigZag(operation.tag)},
        {BYTES, operation.bytes},
        {PICOSECONDS, operation.picoseconds},
        {REQUEST, operation.request ? operation.request - m_request : 0},
        {COMMUNICATOR, operation.communicator},
        {COLLECTIVE_KIND, static_cast<uint64_t>(operation.collective)},
        {LANE, operation.lane},
        {NEEDED, operation.needed},
        {ELEMENT_BYTES, operation.elementBytes}};
    const std::pair<Field, const std::vector<uint64_t>*> lists[] = {
        {REQUESTS, &operation.requests},
        {AFTER, &operation.after},
        {AFTER_START, &operation.afterStart},
        {COUNTS, &operation.counts},
        {RECEIVE_COUNTS, &operation.receiveCounts}};

    uint32_t fields = operation.usesLane ? USES_LANE : 0U;
    for (const auto& [field, value] : numbers)
    {
        fields |= value != 0 ? field : 0U;
    }
    for (const auto& [field, list] : lists)
    {
        fields |= list->empty() ? 0U : field;
    }
    Byte(static_cast<uint8_t>(operation.kind) | static_cast<uint8_t>(operation.mode) << 4);
    Number(fields);
    Number(ZigZag(static_cast<int64_t>(operation.record - m_record)));
    for (const auto& [field, value] : numbers)
    {
        if (value != 0)
        {
            Number(value);
        }
    }
    for (const auto& [field, list] : lists)
    {
        if (!list->empty())
        {
            Number(list->size());
            for (uint64_t value : *list)
            {
                Number(field < COUNTS ? m_request - value : value);
            }
        }
    }
    m_request = std::max(m_request, operation.request);
    m_record = operation.record;
}

} // namespace ns3::photonic

// SPDX-License-Identifier: GPL-2.0-only

#include "io.h"
#include "record.h"

#include <algorithm>
#include <cstring>

namespace ns3::photonic::dumpi
{
namespace
{

constexpr uint64_t MAGIC = 0xFFAADD44554D5049;
constexpr uint64_t FOOTER_MAGIC = 0xF007FEE7;
constexpr uint16_t END_OF_STREAM = 293;
constexpr size_t FOOTER_CALLS = 290;

/// The bits of a record's mask.
enum Mask : uint8_t
{
    STATUSES = 0x03,
    CPU_TIME = 0x04,
    WALL_TIME = 0x08,
    THREAD = 0x40,
    COUNTERS = 0x80,
};

/// Big-endian numbers from a stretch of a file.
class Bytes
{
  public:
    explicit Bytes(const std::string& path)
        : m_path(path),
          m_stream(OpenInput(path)),
          m_size(std::max<std::streamoff>(0, m_stream.seekg(0, std::ios::end).tellg()))
    {
    }

    uint64_t GetSize() const
    {
        return m_size;
    }

    uint64_t GetOffset() const
    {
        return m_bufferOffset + m_position;
    }

    uint64_t GetLeft() const
    {
        return m_end - GetOffset();
    }

    void Select(uint64_t begin, uint64_t end)
    {
        m_bufferOffset = begin;
        m_end = end;
        m_position = m_filled = 0;
    }

    uint64_t Read(size_t bytes)
    {
        if (m_filled - m_position < bytes)
        {
            Fill(bytes);
        }
        uint64_t value = 0;
        for (size_t i = 0; i < bytes; ++i)
        {
            value = value << 8 | static_cast<uint8_t>(m_buffer[m_position + i]);
        }
        m_position += bytes;
        return value;
    }

    /// @return the length of an array, whose elements fit in what is left
    uint32_t ReadLength(size_t elementBytes)
    {
        const auto length = static_cast<int32_t>(Read(4));
        if (length < 0 || length * elementBytes > GetLeft())
        {
            Fail(GetOffset() - 4,
                 "an array length of " + std::to_string(length) + " does not fit in the " +
                     Counted(GetLeft(), "byte") + " left");
        }
        return length;
    }

    [[noreturn]] void Fail(uint64_t offset, const std::string& cause) const
    {
        throw InputError(m_path, "offset ", offset, ": ", cause);
    }

  private:
    void Fill(size_t needed)
    {
        constexpr uint64_t CHUNK = 1 << 18;
        Select(GetOffset(), m_end);
        if (GetLeft() < needed)
        {
            Fail(GetOffset(), "the data ends in the middle of a record");
        }
        m_filled = std::min(CHUNK, GetLeft());
        m_buffer.resize(m_filled);
        if (!m_stream.seekg(m_bufferOffset).read(m_buffer.data(), m_filled))
        {
            Fail(GetOffset(), "the file could not be read");
        }
    }

    std::string m_path;
    std::ifstream m_stream;
    uint64_t m_size;
    uint64_t m_end{0};
    uint64_t m_bufferOffset{0};
    std::vector<char> m_buffer;
    size_t m_position{0};
    size_t m_filled{0};
};

class BinaryReader : public RecordReader
{
  public:
    explicit BinaryReader(const std::string& path)
        : m_bytes(path)
    {
        ReadIndex();
        ReadHeader();
        ReadFooter();
        ReadTypeSizes();
        ChooseGathervLayout();
        Rewind();
    }

    bool Next(Record& record) override
    {
        m_recordOffset = m_bytes.GetOffset();
        // Very old files have no end mark.
        const uint64_t id = m_bytes.GetLeft() > 0 ? m_bytes.Read(2) : END_OF_STREAM;
        if (id == END_OF_STREAM)
        {
            if (m_bytes.GetLeft() > 0)
            {
                Fail("the end mark comes " + Counted(m_bytes.GetLeft(), "byte") + " too early");
            }
            return false;
        }
        if (id >= m_calls.size() || m_calls[id].name.empty())
        {
            Fail("unknown record type " + std::to_string(id) +
                 ": the file is damaged, or comes from a DUMPI that records other calls");
        }
        record.call = &m_calls[id];
        const uint64_t mask = m_bytes.Read(1);
        record.thread = (mask & THREAD) ? m_bytes.Read(2) : 0;
        for (auto [clock, bit] : {std::pair{CPU, CPU_TIME}, std::pair{WALL, WALL_TIME}})
        {
            record.entry[clock] = (mask & bit) ? ReadTime() : NO_TIME;
            record.exit[clock] = (mask & bit) ? ReadTime() : NO_TIME;
        }
        for (uint64_t left = (mask & COUNTERS) ? 2 * m_bytes.Read(1) : 0; left > 0; --left)
        {
            m_bytes.Read(8);
        }
        record.statuses.clear();
        for (const Field& field : record.call->fields)
        {
            if (field.argument != Argument::STATUS)
            {
                ReadField(field, record);
            }
            else if (mask & STATUSES)
            {
                ReadStatuses(record.statuses);
            }
        }
        return true;
    }

    const FileFacts& GetFacts() const override
    {
        return m_facts;
    }

    double GetShareRead() override
    {
        return static_cast<double>(m_bytes.GetOffset()) / m_bytes.GetSize();
    }

    [[noreturn]] void Fail(const std::string& cause) const override
    {
        m_bytes.Fail(m_recordOffset, cause);
    }

  private:
    enum Section : uint8_t
    {
        TYPE_SIZES,
        FUNCTION_NAMES,
        COUNTER_NAMES,
        HEADER,
        STREAM,
        FOOTER,
        KEYS,
        SECTIONS
    };

    void ReadIndex()
    {
        const uint64_t size = m_bytes.GetSize();
        m_bytes.Select(0, size);
        if (size == 0)
        {
            Fail("the file is empty; DUMPI writes it only when the job ends normally");
        }
        if (size < 8 || m_bytes.Read(8) != MAGIC)
        {
            Fail("not a DUMPI file: it does not begin with DUMPI's magic number");
        }
        // Older versions lack the first sections.
        for (size_t first = TYPE_SIZES; first <= HEADER; ++first)
        {
            m_indexOffset = size - std::min(size, 8 * (SECTIONS - first + 1));
            m_bytes.Select(m_indexOffset, size);
            if (m_indexOffset == 0 || m_bytes.Read(8) != MAGIC)
            {
                continue;
            }
            for (size_t section = first; section < SECTIONS; ++section)
            {
                m_offsets[section] = m_bytes.Read(8);
                if (m_offsets[section] > m_indexOffset)
                {
                    m_bytes.Fail(m_bytes.GetOffset() - 8, "the index points outside the file");
                }
            }
            if (m_offsets[STREAM] == 0 || m_offsets[HEADER] <= m_offsets[STREAM])
            {
                m_bytes.Fail(m_indexOffset, "the index shows no calls followed by a header");
            }
            return;
        }
        m_bytes.Fail(size, "no index at the end: the file is truncated, or its job was killed");
    }

    /// @return whether the file has the section
    bool Select(Section section)
    {
        m_bytes.Select(m_offsets[section], m_indexOffset);
        return m_offsets[section] != 0;
    }

    void ReadHeader()
    {
        Select(HEADER);
        m_version = m_bytes.Read(3);
        m_bytes.Read(8);
        for (uint64_t left = m_bytes.Read(2); left > 0; --left)
        {
            m_facts.host += static_cast<char>(m_bytes.Read(1));
        }
    }

    void ReadFooter()
    {
        if (!Select(FOOTER))
        {
            return;
        }
        if (m_bytes.Read(8) != FOOTER_MAGIC)
        {
            m_bytes.Fail(m_offsets[FOOTER], "the footer does not begin with its magic number");
        }
        for (auto* counts : {&m_facts.made, &m_facts.unrecorded})
        {
            counts->resize(FOOTER_CALLS);
            std::generate(counts->begin(), counts->end(), [this] { return m_bytes.Read(4); });
            m_bytes.Read(4);
        }
    }

    void ReadTypeSizes()
    {
        for (uint32_t left = Select(TYPE_SIZES) ? m_bytes.ReadLength(4) : 0; left > 0; --left)
        {
            m_facts.typeSizes.push_back(m_bytes.Read(4));
        }
    }

    /// Some releases up to 1.1 store MPI_Gatherv's recvtype only at the root, and do not say so.
    void ChooseGathervLayout()
    {
        const Call* gatherv = FindCall("MPI_Gatherv");
        if (m_version >= Version(1, 2, 0) ||
            (!m_facts.made.empty() && m_facts.made[gatherv->id] == 0) || KeepsFraming())
        {
            return;
        }
        m_rootOnlyField = &gatherv->fields.back();
        if (!KeepsFraming())
        {
            m_rootOnlyField = nullptr;
        }
    }

    bool KeepsFraming()
    {
        Rewind();
        try
        {
            for (Record record; Next(record);)
            {
            }
            return true;
        }
        catch (const InputError&)
        {
            return false;
        }
    }

    void Rewind()
    {
        m_bytes.Select(m_offsets[STREAM], m_offsets[HEADER]);
        // The clocks' biases cancel in every difference.
        m_bytes.Read(8);
    }

    int64_t ReadTime()
    {
        const uint64_t seconds = m_bytes.Read(2);
        return seconds * 1'000'000'000 + m_bytes.Read(4);
    }

    void ReadField(const Field& field, Record& record)
    {
        const auto slot = static_cast<size_t>(field.argument);
        const bool present = m_version >= field.firstVersion && m_version < field.endVersion &&
                             (!(field.onlyAtRoot || &field == m_rootOnlyField) ||
                              record[Argument::COMM_RANK] == record[Argument::ROOT]);
        if (field.depth == 0)
        {
            record.numbers[slot] = present ? m_bytes.Read(field.bytes) : 0;
            return;
        }
        record.arrays[slot].clear();
        if (present)
        {
            ReadArray(field.bytes, field.depth, record.arrays[slot]);
        }
    }

    void ReadArray(size_t bytes, int depth, std::vector<int32_t>& elements)
    {
        for (uint32_t left = m_bytes.ReadLength(depth > 1 ? 4 : bytes); left > 0; --left)
        {
            if (depth > 1)
            {
                ReadArray(bytes, depth - 1, elements);
            }
            else
            {
                elements.push_back(m_bytes.Read(bytes));
            }
        }
    }

    void ReadStatuses(std::vector<Status>& statuses)
    {
        const bool tagged = m_version >= Version(0, 6, 3);
        for (uint32_t left = m_bytes.ReadLength(tagged ? 14 : 10); left > 0; --left)
        {
            Status& status = statuses.emplace_back();
            status.bytes = m_bytes.Read(4);
            status.source = m_bytes.Read(4);
            status.cancelled = m_bytes.Read(1) != 0;
            m_bytes.Read(1);
            status.tag = tagged ? static_cast<int32_t>(m_bytes.Read(4)) : -1;
        }
    }

    const std::vector<Call>& m_calls = GetCalls();
    Bytes m_bytes;
    FileFacts m_facts;
    std::array<uint64_t, SECTIONS> m_offsets{};
    uint64_t m_indexOffset{0};
    uint64_t m_recordOffset{0};
    uint32_t m_version{0};
    const Field* m_rootOnlyField{nullptr};
};

} // namespace

std::unique_ptr<RecordReader>
OpenBinary(const std::string& path)
{
    return std::make_unique<BinaryReader>(path);
}

} // namespace ns3::photonic::dumpi

// SPDX-License-Identifier: GPL-2.0-only

#include "io.h"
#include "record.h"

#include <algorithm>
#include <filesystem>

namespace ns3::photonic::dumpi
{
namespace
{

constexpr std::string_view ENTERING = " entering at walltime ";
constexpr std::string_view RETURNING = " returning at walltime ";

bool
IsDigit(char character)
{
    return character >= '0' && character <= '9';
}

/// Removes the text up to the end of its next integer. @return that integer's characters, if any
std::string_view
TakeInteger(std::string_view& text)
{
    const auto* begin = std::find_if(text.begin(), text.end(), IsDigit);
    const auto* end = std::find_if_not(begin, text.end(), IsDigit);
    if (begin != end && begin != text.begin() && begin[-1] == '-')
    {
        --begin;
    }
    text = {end, text.end()};
    return {begin, end};
}

class TextReader : public RecordReader
{
  public:
    explicit TextReader(const std::string& path)
        : m_stream(OpenInput(path)),
          m_size(std::filesystem::file_size(path)),
          m_lines(m_stream, path)
    {
    }

    bool Next(Record& record) override
    {
        std::string_view line;
        while (m_lines.Next(line))
        {
            const std::string_view name = line.substr(0, line.find(' '));
            if (line.substr(name.size()).starts_with(ENTERING))
            {
                record.call = FindCall(name);
                if (!record.call)
                {
                    Fail("unknown record type " + Excerpt(name));
                }
                record.thread = ReadTimes(line.substr(name.size()), record.entry);
                ReadBody(record);
                return m_hasRecords = true;
            }
            ReadFact(line);
        }
        if (!m_hasRecords)
        {
            Fail("the file holds no MPI call as dumpi2ascii prints it");
        }
        return false;
    }

    const FileFacts& GetFacts() const override
    {
        return m_facts;
    }

    double GetShareRead() override
    {
        return m_stream ? static_cast<double>(m_stream.tellg()) / (m_size + 1) : 1;
    }

    [[noreturn]] void Fail(const std::string& cause) const override
    {
        m_lines.Fail(cause);
    }

  private:
    template <typename T>
    T Take(std::string_view& text) const
    {
        const std::string_view whole = text;
        const auto value = ParseInteger<T>(TakeInteger(text));
        if (!value)
        {
            Fail("a number is missing or out of range in " + Excerpt(whole));
        }
        return *value;
    }

    /// Reads what the options -H, -F and -X print.
    void ReadFact(std::string_view line)
    {
        const std::string_view name = line.substr(0, line.find(' '));
        std::string_view rest = line.substr(name.size());
        if (line.starts_with("hostname="))
        {
            m_facts.host = line.substr(line.find('=') + 1);
        }
        else if (name == "Datatype")
        {
            const auto id = Take<uint16_t>(rest);
            rest = rest.substr(std::min(rest.size(), rest.rfind(' ')));
            m_facts.typeSizes.resize(std::max<size_t>(m_facts.typeSizes.size(), id + 1));
            m_facts.typeSizes[id] = Take<int32_t>(rest);
        }
        else if (const Call* call = FindCall(name); call && rest.starts_with(" called "))
        {
            for (auto* counts : {&m_facts.made, &m_facts.unrecorded})
            {
                counts->resize(std::max<size_t>(counts->size(), call->id + 1));
                (*counts)[call->id] = Take<int64_t>(rest);
            }
        }
        else if (rest.starts_with(" enter") || rest.starts_with(RETURNING))
        {
            Fail("expected a call's first line, not " + Excerpt(line));
        }
    }

    /// @return the thread
    uint16_t ReadTimes(std::string_view text, std::array<int64_t, 2>& times) const
    {
        for (Clock clock : {WALL, CPU})
        {
            const int64_t seconds = Take<int32_t>(text);
            if (!text.starts_with('.'))
            {
                Fail("expected a time in seconds with a decimal point");
            }
            const size_t length = text.size() - 1;
            int64_t nanoseconds = Take<uint32_t>(text);
            for (size_t digits = length - text.size(); digits < 9; ++digits)
            {
                nanoseconds *= 10;
            }
            // A clock that was not recorded is printed as 0.
            times[clock] = std::max<int64_t>(0, seconds * 1'000'000'000 + nanoseconds);
        }
        return Take<int32_t>(text);
    }

    void ReadBody(Record& record)
    {
        const Call& call = *record.call;
        record.statuses.clear();
        uint64_t seen = 0;
        std::string_view line;
        while (m_lines.Next(line))
        {
            const std::string_view rest = line.substr(std::min(line.size(), line.find(' ')));
            if (line.starts_with(call.name) && rest.starts_with(RETURNING))
            {
                ReadTimes(rest, record.exit);
                CheckArguments(record, seen);
                return;
            }
            if (rest.starts_with(ENTERING) || rest.starts_with(RETURNING))
            {
                Fail("expected the return of " + call.name);
            }
            if (call.role != Role::LOCAL && call.role != Role::INIT)
            {
                seen |= ReadArgument(line, record);
            }
        }
        Fail("the file is truncated in the middle of " + call.name);
    }

    void CheckArguments(Record& record, uint64_t seen) const
    {
        for (const Field& field : record.call->fields)
        {
            const auto slot = static_cast<size_t>(field.argument);
            if ((seen >> slot & 1) || field.argument == Argument::UNUSED ||
                field.argument == Argument::STATUS || record.call->role == Role::LOCAL)
            {
                continue;
            }
            if (!field.onlyAtRoot && record.call->role != Role::UNREPLAYED)
            {
                Fail(record.call->name + " lacks its argument " + field.name);
            }
            record.numbers[slot] = 0;
            record.arrays[slot].clear();
        }
    }

    /// Reads "TYPE name=value" or "TYPE name[n]=[...]". @return the Argument's bit
    uint64_t ReadArgument(std::string_view line, Record& record)
    {
        std::string_view name = TakeUntil(line, '=');
        name = Trim(name.substr(0, name.find('[')));
        name.remove_prefix(name.rfind(' ') + 1);
        const auto& fields = record.call->fields;
        const auto field = std::find_if(fields.begin(), fields.end(), [&](const Field& candidate) {
            return candidate.name == name;
        });
        if (field == fields.end() || field->argument == Argument::UNUSED)
        {
            return 0;
        }
        const auto slot = static_cast<size_t>(field->argument);
        if (field->argument == Argument::STATUS)
        {
            ReadStatuses(line, record.statuses);
        }
        else if (field->argument == Argument::PORT)
        {
            TakeUntil(line, '"');
            const std::string_view port = TakeUntil(line, '"');
            record.arrays[slot].assign(port.begin(), port.end());
        }
        else if (field->depth > 0)
        {
            ReadArray(line, field->depth, record.arrays[slot]);
        }
        else if (record.call->role != Role::UNREPLAYED || field->argument == Argument::REQUEST)
        {
            record.numbers[slot] = Take<int32_t>(line);
        }
        return uint64_t{1} << slot;
    }

    void ReadStatuses(std::string_view text, std::vector<Status>& statuses) const
    {
        while (text.find('{') != std::string_view::npos)
        {
            Status& status = statuses.emplace_back();
            status.bytes = Take<int32_t>(text);
            status.cancelled = Take<int32_t>(text) != 0;
            status.source = Take<int32_t>(text);
            status.tag = Take<int32_t>(text);
            TakeUntil(text, '}');
        }
    }

    /// A nested array has a line for each row; its last bracket begins the next argument's line.
    void ReadArray(std::string_view text, int depth, std::vector<int32_t>& elements)
    {
        elements.clear();
        bool rowsFollow = depth > 1 && text.starts_with("[[");
        do
        {
            while (std::any_of(text.begin(), text.end(), IsDigit))
            {
                elements.push_back(Take<int32_t>(text));
            }
            rowsFollow = rowsFollow && !text.ends_with("]]") && m_lines.Next(text);
            if (rowsFollow && !text.starts_with(','))
            {
                m_lines.PutBack();
                return;
            }
        } while (rowsFollow);
    }

    std::ifstream m_stream;
    uint64_t m_size;
    LineReader m_lines;
    FileFacts m_facts;
    bool m_hasRecords{false};
};

} // namespace

std::unique_ptr<RecordReader>
OpenText(const std::string& path)
{
    return std::make_unique<TextReader>(path);
}

} // namespace ns3::photonic::dumpi

// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-workload-file.h"

#include "ns3/photonic-input-error.h"

#include <algorithm>

namespace ns3::photonic
{
namespace
{

constexpr std::string_view MAGIC = "\x89PHOTWL\n";
constexpr uint8_t VERSION = 2;
/// The header's position, and the magic again.
constexpr uint64_t TRAILER_BYTES = 8 + MAGIC.size();

/// A program that checks each operation against the header, so that its user need not.
class StoredProgram : public Program
{
  public:
    StoredProgram(WorkloadDecoder decoder, std::shared_ptr<const WorkloadHeader> header)
        : m_decoder(std::move(decoder)),
          m_header(std::move(header))
    {
    }

    bool Next(Operation& operation) override
    {
        if (m_decoder.AtEnd())
        {
            return false;
        }
        m_decoder.Read(operation);
        const bool receives =
            operation.kind == OperationKind::RECEIVE || operation.kind == OperationKind::PROBE;
        if (operation.peer < (receives ? ANY_SOURCE : 0) ||
            operation.peer >= static_cast<int32_t>(m_header->ranks))
        {
            m_decoder.Fail("there is no rank " + std::to_string(operation.peer));
        }
        if (operation.communicator >= m_header->communicators.size())
        {
            m_decoder.Fail("there is no communicator " + std::to_string(operation.communicator));
        }
        if (operation.needed > operation.requests.size())
        {
            m_decoder.Fail("a wait needs more requests than it names");
        }
        const auto& members = m_header->communicators[operation.communicator];
        const size_t size = members.empty() ? m_header->ranks : members.size();
        const bool needsBoth = operation.collective == CollectiveKind::ALLTOALLV;
        for (const auto* counts : {&operation.counts, &operation.receiveCounts})
        {
            if ((!counts->empty() || needsBoth) && counts->size() != size)
            {
                m_decoder.Fail("a collective does not have one count for each member");
            }
        }
        return true;
    }

  private:
    WorkloadDecoder m_decoder;
    std::shared_ptr<const WorkloadHeader> m_header;
};

/// @return the position of the header
uint64_t
ReadTrailer(const std::shared_ptr<const BlockFile>& file)
{
    const uint64_t size = file->GetSize();
    WorkloadDecoder trailer(file, size - std::min(size, TRAILER_BYTES), size);
    uint64_t position = 0;
    for (int shift = 0; shift < 64; shift += 8)
    {
        position |= uint64_t{trailer.Byte()} << shift;
    }
    for (char expected : MAGIC)
    {
        if (trailer.Byte() != static_cast<uint8_t>(expected))
        {
            trailer.Fail("the workload file is cut short");
        }
    }
    return position;
}

std::vector<uint32_t>
ReadMembers(WorkloadDecoder& decoder, uint32_t ranks)
{
    std::vector<uint32_t> members(decoder.Length());
    std::generate(members.begin(), members.end(), [&] { return decoder.Number(ranks - 1); });
    auto sorted = members;
    std::sort(sorted.begin(), sorted.end());
    if (std::adjacent_find(sorted.begin(), sorted.end()) != sorted.end())
    {
        decoder.Fail("a communicator lists a rank twice");
    }
    return members;
}

} // namespace

WorkloadFile::WorkloadFile(const std::string& path)
    : m_file(std::make_shared<BlockFile>(path)),
      m_header(std::make_shared<WorkloadHeader>())
{
    const std::string start = m_file->Peek(MAGIC.size() + 1);
    if (start.size() <= MAGIC.size() || !start.starts_with(MAGIC))
    {
        throw InputError(path, "not a workload file; make one with `photonic trace convert`");
    }
    if (const int version = static_cast<uint8_t>(start.back()); version < 1 || version > VERSION)
    {
        throw InputError(path,
                         "the workload file has version ",
                         version,
                         " and this program reads versions 1 to ",
                         int{VERSION},
                         "; convert the trace again");
    }
    const uint64_t position = ReadTrailer(m_file);
    WorkloadDecoder decoder(m_file, position, m_file->GetSize() - TRAILER_BYTES);
    WorkloadHeader& header = *m_header;

    const uint64_t ranks = decoder.Length();
    if (ranks == 0 || ranks > MAX_RANKS)
    {
        decoder.Fail("a workload cannot have " + std::to_string(ranks) + " ranks");
    }
    header.ranks = ranks;
    for (uint32_t rank = 0; rank < ranks; ++rank)
    {
        const uint64_t begin = decoder.Number(position);
        m_programs.emplace_back(begin, begin + decoder.Number(position - begin));
    }
    header.rendezvous = decoder.Number(1) != 0;
    for (uint64_t left = decoder.Length(); left > 0; --left)
    {
        header.communicators.push_back(ReadMembers(decoder, ranks));
    }
    for (uint64_t left = decoder.Number(1) * ranks; left > 0; --left)
    {
        const auto rack = static_cast<uint32_t>(decoder.Number(ranks - 1));
        header.origins.push_back({rack, static_cast<uint32_t>(decoder.Number(ranks - 1))});
    }
    for (auto* texts : {&header.callNames, &header.warnings})
    {
        for (uint64_t left = decoder.Length(); left > 0; --left)
        {
            texts->push_back(decoder.Text());
        }
    }
    header.source = decoder.Text();
    if (decoder.AtEnd())
    {
        return;
    }
    header.algorithm = decoder.Text();
    if (!header.algorithm.empty() && header.algorithm != "nccl" && header.algorithm != "mpich")
    {
        decoder.Fail("the collectives are of an unknown library");
    }
    for (uint64_t left = decoder.Length(); left > 0; --left)
    {
        header.communicatorNames.push_back(decoder.Text());
    }
}

uint32_t
WorkloadFile::GetRankCount() const
{
    return m_header->ranks;
}

std::unique_ptr<Program>
WorkloadFile::Open(uint32_t rank) const
{
    const auto [begin, end] = m_programs.at(rank);
    return std::make_unique<StoredProgram>(WorkloadDecoder(m_file, begin, end), m_header);
}

std::vector<std::vector<uint32_t>>
WorkloadFile::GetCommunicators() const
{
    return m_header->communicators;
}

std::string
WorkloadFile::GetCommunicatorName(uint32_t communicator) const
{
    const auto& names = m_header->communicatorNames;
    return communicator < names.size() ? names[communicator] : "";
}

std::string
WorkloadFile::GetAlgorithm(CollectiveKind) const
{
    return m_header->algorithm;
}

bool
WorkloadFile::UsesRendezvous() const
{
    return m_header->rendezvous;
}

std::vector<RankOrigin>
WorkloadFile::GetOrigins() const
{
    return m_header->origins;
}

std::string
WorkloadFile::GetCallName(uint16_t call) const
{
    return call < m_header->callNames.size() ? m_header->callNames[call] : "";
}

std::vector<std::string>
WorkloadFile::GetWarnings() const
{
    return m_header->warnings;
}

const WorkloadHeader&
WorkloadFile::GetHeader() const
{
    return *m_header;
}

WorkloadWriter::WorkloadWriter(const std::string& path)
    : m_encoder(path)
{
    for (char character : MAGIC)
    {
        m_encoder.Byte(character);
    }
    m_encoder.Byte(VERSION);
}

void
WorkloadWriter::BeginRank(uint32_t rank)
{
    m_rank = rank;
    m_programs.resize(std::max(m_programs.size(), size_t{rank} + 1));
    m_programs[rank] = {m_encoder.GetPosition(), m_encoder.GetPosition()};
    m_encoder.BeginProgram();
}

void
WorkloadWriter::Add(const Operation& operation)
{
    m_encoder.Write(operation);
    m_programs.at(m_rank).second = m_encoder.GetPosition();
}

void
WorkloadWriter::Finish(const WorkloadHeader& header)
{
    if (m_programs.size() > header.ranks ||
        (!header.origins.empty() && header.origins.size() != header.ranks))
    {
        throw std::invalid_argument("the header's ranks do not match the programs or origins");
    }
    const uint64_t position = m_encoder.GetPosition();
    m_programs.resize(header.ranks);
    m_encoder.Number(header.ranks);
    for (const auto& [begin, end] : m_programs)
    {
        m_encoder.Number(begin);
        m_encoder.Number(end - begin);
    }
    m_encoder.Number(header.rendezvous);
    m_encoder.Number(header.communicators.size() - 1);
    for (size_t i = 1; i < header.communicators.size(); ++i)
    {
        m_encoder.Number(header.communicators[i].size());
        for (uint32_t member : header.communicators[i])
        {
            m_encoder.Number(member);
        }
    }
    m_encoder.Number(!header.origins.empty());
    for (const RankOrigin& origin : header.origins)
    {
        m_encoder.Number(origin.rack);
        m_encoder.Number(origin.pod);
    }
    for (const auto* texts : {&header.callNames, &header.warnings})
    {
        m_encoder.Number(texts->size());
        for (const std::string& text : *texts)
        {
            m_encoder.Text(text);
        }
    }
    m_encoder.Text(header.source);
    m_encoder.Text(header.algorithm);
    m_encoder.Number(header.communicatorNames.size());
    for (const std::string& name : header.communicatorNames)
    {
        m_encoder.Text(name);
    }
    for (int shift = 0; shift < 64; shift += 8)
    {
        m_encoder.Byte(position >> shift);
    }
    for (char character : MAGIC)
    {
        m_encoder.Byte(character);
    }
    m_encoder.Close();
}

} // namespace ns3::photonic

// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_WORKLOAD_CODEC_H
#define PHOTONIC_WORKLOAD_CODEC_H

#include "photonic-workload.h"

#include <array>
#include <fstream>

/**
 * @file
 * @ingroup photonic
 * The bytes of a workload file: checksummed blocks that hold numbers, texts and operations.
 * Positions count the blocks' contents and leave out their checksums.
 */

namespace ns3::photonic
{

/// A file of checksummed blocks, open for any number of WorkloadDecoders on one descriptor.
class BlockFile
{
  public:
    static constexpr size_t CONTENT = 1020; ///< The bytes in a block, but for the last.
    static constexpr size_t CHECKSUM = 4;   ///< The bytes that follow them.
    using Block = std::array<uint8_t, CONTENT + CHECKSUM>; ///< A block as it is stored.

    /// @param path the file @throws InputError
    explicit BlockFile(const std::string& path);
    ~BlockFile();
    BlockFile(const BlockFile&) = delete;
    BlockFile& operator=(const BlockFile&) = delete;

    /// @return the size of the contents
    uint64_t GetSize() const;
    /// @return the first bytes of the file, unchecked
    std::string Peek(size_t bytes) const;
    /// Read and check a block. @throws InputError
    void Read(uint64_t index, Block& block) const;
    /// @throws InputError that names the offset in the file of a position
    [[noreturn]] void Fail(uint64_t position, const std::string& cause) const;

  private:
    std::string m_path; ///< For messages.
    int m_descriptor;   ///< The open file.
    uint64_t m_stored;  ///< Its size.
};

/// Reads a stretch of a BlockFile. Every method throws InputError rather than leave the stretch.
class WorkloadDecoder
{
  public:
    /// Read from position `begin` up to `end`.
    WorkloadDecoder(std::shared_ptr<const BlockFile> file, uint64_t begin, uint64_t end);

    /// @return whether the stretch is used up
    bool AtEnd() const
    {
        return m_position == m_end;
    }

    /// @return the next byte
    uint8_t Byte()
    {
        if (m_position == m_loadedEnd)
        {
            Load();
        }
        return m_block[m_position++ - m_blockBegin];
    }

    /// @return the next number, which must not exceed `limit`
    uint64_t Number(uint64_t limit = UINT64_MAX);
    /// @return the length of the list that follows, which the bytes that remain can hold
    uint64_t Length();
    /// @return the next text
    std::string Text();
    /// Overwrite the operation with the next one.
    void Read(Operation& operation);
    /// @throws InputError that names the present offset
    [[noreturn]] void Fail(const std::string& cause) const;

  private:
    /// Load the block that holds the present position.
    void Load();
    /// Read a list of requests that were all made before.
    void ReadRequests(std::vector<uint64_t>& requests);

    std::shared_ptr<const BlockFile> m_file; ///< The file.
    uint64_t m_position;                     ///< Of the next byte.
    uint64_t m_end;                          ///< Of the stretch.
    uint64_t m_blockBegin{0};                ///< The position of m_block.
    uint64_t m_loadedEnd;                    ///< Where m_block or the stretch ends.
    uint64_t m_request{0};                   ///< The latest request.
    uint64_t m_record{0};                    ///< The latest record.
    BlockFile::Block m_block{};              ///< The present block.
};

/// Writes a BlockFile.
class WorkloadEncoder
{
  public:
    /// @param path the file to create @throws InputError
    explicit WorkloadEncoder(const std::string& path);

    /// Write a byte.
    void Byte(uint8_t value)
    {
        m_block[m_used++] = value;
        if (m_used == BlockFile::CONTENT)
        {
            Flush();
        }
    }

    /// Write a number, in fewer bytes the smaller it is.
    void Number(uint64_t value);
    /// Write a text.
    void Text(const std::string& text);
    /// Begin a program, which a WorkloadDecoder can read on its own.
    void BeginProgram();
    /// Write an operation. Its requests must grow along the program.
    void Write(const Operation& operation);
    /// @return the position of the next byte
    uint64_t GetPosition() const;
    /// Write the last block. @throws InputError if the disk did not take everything
    void Close();

  private:
    /// Write the present block.
    void Flush();

    std::string m_path;         ///< For messages.
    std::ofstream m_stream;     ///< The file.
    BlockFile::Block m_block{}; ///< The present block.
    size_t m_used{0};           ///< The bytes in it.
    uint64_t m_blocks{0};       ///< The blocks before it.
    uint64_t m_request{0};      ///< The latest request.
    uint64_t m_record{0};       ///< The latest record.
};

/// Give an operation its default values, keeping the memory of its lists.
void ResetOperation(Operation& operation);

} // namespace ns3::photonic

#endif // PHOTONIC_WORKLOAD_CODEC_H

// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CONVERT_DUMPI_DATATYPES_H
#define PHOTONIC_CONVERT_DUMPI_DATATYPES_H

#include "record.h"

#include <optional>
#include <unordered_map>

namespace ns3::photonic::dumpi
{

/// A datatype that no record constructs and whose size the table cannot give.
struct UnknownType
{
    int32_t id{0};
    uint64_t size{0};    ///< What is assumed, or what was learnt.
    bool learnt{false};  ///< Whether the trace has shown its size.
    bool assumed{false}; ///< Whether the latest reading used it before that.
};

/// What one reading of a rank's file leaves for the next.
struct TypeKnowledge
{
    std::vector<int32_t> table;       ///< See FileFacts::typeSizes.
    std::vector<UnknownType> unknown; ///< In order of first use.
};

/// The sizes of one rank's datatypes, as its records define and redefine their ids.
class Datatypes
{
  public:
    /// A datatype's size, and how it depends on an UnknownType.
    struct Type
    {
        uint64_t size{0};
        uint32_t unknown{0};  ///< Its index, if `multiple` is not 0.
        uint64_t multiple{0}; ///< How many of it make up this type.
    };

    /// @param knowledge is used and added to @param assumedSize for a new UnknownType
    Datatypes(TypeKnowledge& knowledge, uint64_t assumedSize);

    /// Apply a record whose role is one of the TYPE ones.
    void Apply(const Record& record);
    /// @return `count` elements of a datatype; sizes saturate
    Type Get(int32_t id, int64_t count);

  private:
    /// @return what the id stands for now
    Type& Find(int32_t id);
    /// Note a size that the program asked MPI for.
    void Learn(int32_t id, uint64_t size);

    TypeKnowledge& m_knowledge;
    uint64_t m_assumedSize;
    std::unordered_map<int32_t, Type> m_types;
    std::unordered_map<int32_t, uint64_t> m_freed; ///< The last size of each.
    uint32_t m_unknownCount{0};
};

} // namespace ns3::photonic::dumpi

#endif // PHOTONIC_CONVERT_DUMPI_DATATYPES_H

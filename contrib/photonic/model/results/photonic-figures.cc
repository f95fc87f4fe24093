// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-figures.h"

#include "ns3/photonic-input-error.h"

#include <map>

namespace ns3::photonic
{

namespace
{

struct DeclaredTable
{
    std::string row;
    std::vector<Figure> columns;
    std::string header;
};

struct Declarations
{
    std::map<std::string, std::vector<Figure>> groups;
    std::map<std::string, DeclaredTable> tables;
};

Declarations&
GetDeclarations()
{
    static Declarations declarations;
    return declarations;
}

Json
DescribeFigures(const std::vector<Figure>& figures)
{
    auto described = Json::Object();
    for (const auto& [name, unit, help] : figures)
    {
        described[name]["unit"] = unit;
        described[name]["help"] = help;
    }
    return described;
}

} // namespace

Declaration::Declaration(const std::string& group, const std::vector<Figure>& figures)
{
    auto& declared = GetDeclarations().groups[group];
    declared.insert(declared.end(), figures.begin(), figures.end());
}

Declaration::Declaration(const std::string& table,
                         const std::string& row,
                         const std::vector<Figure>& columns)
{
    std::string header;
    for (const auto& column : columns)
    {
        header += (header.empty() ? "" : ",") + column.name;
    }
    GetDeclarations().tables[table] = {row, columns, header};
}

const std::string&
GetHeader(const std::string& table)
{
    const auto found = GetDeclarations().tables.find(table);
    if (found == GetDeclarations().tables.end())
    {
        throw InputError(table, "no such table is declared");
    }
    return found->second.header;
}

Json
DescribeResults()
{
    Json described;
    for (const auto& [group, figures] : GetDeclarations().groups)
    {
        described["figures"][group] = DescribeFigures(figures);
    }
    for (const auto& [name, table] : GetDeclarations().tables)
    {
        described["tables"][name]["row"] = table.row;
        described["tables"][name]["columns"] = DescribeFigures(table.columns);
    }
    return described;
}

} // namespace ns3::photonic

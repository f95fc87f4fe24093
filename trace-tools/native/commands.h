// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_CONVERT_COMMANDS_H
#define PHOTONIC_CONVERT_COMMANDS_H

#include "ns3/photonic-workload-file.h"

#include <iosfwd>

/// @file The converter's commands other than DUMPI's. Each throws InputError for bad input.

namespace ns3::photonic
{

/// Convert GOAL text, called `name` in messages, to a workload file.
void ConvertGoal(std::istream& text, const std::string& name, const std::string& path);

/// Convert flows, laid out as formats/traffic.py describes, to a workload file.
void ConvertFlows(std::istream& data, const std::string& path);

/// Convert programs, laid out as formats/programs.py describes, to a workload file.
void ConvertPrograms(std::istream& data, const std::string& path);

/// Parse Fbflow text into the two tables that formats/fbflow.py describes.
void ParseSamples(std::istream& text, std::ostream& samples, std::ostream& endpoints);

/// Write a JSON object of a workload's ranks, source and warnings.
void WriteHeader(const WorkloadHeader& header, std::ostream& json);

/// Write a JSON object of a workload's totals and message sizes.
void WriteSummary(const WorkloadFile& workload, std::ostream& json);

/// Write the messages and bytes of each pair of ranks as CSV.
void WriteMatrix(const WorkloadFile& workload, bool withCollectives, std::ostream& csv);

/// Write a workload as GOAL text, and a line to `warnings` for each thing that GOAL cannot say.
void WriteGoal(const WorkloadFile& workload, std::ostream& text, std::ostream& warnings);

} // namespace ns3::photonic

#endif // PHOTONIC_CONVERT_COMMANDS_H

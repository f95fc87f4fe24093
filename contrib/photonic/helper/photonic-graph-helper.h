// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_GRAPH_HELPER_H
#define PHOTONIC_GRAPH_HELPER_H

#include "photonic-packet-fabric-helper.h"

namespace ns3::photonic
{

struct NetworkFile;

/**
 * @ingroup photonic
 * A network of any shape, given as a NetworkGraph or read from a file. The file is in the plain
 * form that `photonic trace network` writes.
 */
class GraphHelper : public PacketFabricHelper
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// Build a copy of this graph, and read no file.
    void SetGraph(const NetworkGraph& graph);

    void Check() const override;
    void CheckLossless() const override;

  private:
    /// Whether hosts pass on others' packets.
    enum Forwarding
    {
        AUTO,
        ALWAYS,
        NEVER
    };

    void Draw(NetworkGraph& graph) const override;
    uint32_t GetPathCount() const override;
    /// @return what was given, or else the file, which is read once @throws InputError
    const NetworkFile& GetSource() const;

    std::string m_file;                                ///< The path.
    uint32_t m_paths;                                  ///< The k of the k shortest paths.
    Forwarding m_forwarding;                           ///< Of the hosts.
    std::shared_ptr<const NetworkFile> m_given;        ///< By SetGraph.
    mutable std::shared_ptr<const NetworkFile> m_read; ///< From the file.
    mutable std::string m_pathRead;                    ///< Its path.
};

} // namespace ns3::photonic

#endif // PHOTONIC_GRAPH_HELPER_H

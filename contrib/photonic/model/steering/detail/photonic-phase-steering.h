// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_PHASE_STEERING_H
#define PHOTONIC_PHASE_STEERING_H

#include "ns3/photonic-carrier.h"
#include "ns3/photonic-reconfigurer.h"

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

namespace ns3::photonic
{

/**
 * Gives hosts on OCSs the circuits for the communication that is next, and stands in front of the
 * transport, so that a transfer waits for its circuit.
 *
 * It knows in which order each host's program talks to its peers. A host *wants* the peers that
 * come first in what is left, as many as it has ports. Two hosts that need a circuit *claim* a port
 * each; the circuits at those ports take no more transfers, and are replaced once they are idle.
 */
class PhaseSteering : public Carrier, private TransferListener
{
  public:
    struct Settings
    {
        Reconfigurer::Settings phases;
        bool isAhead;     ///< Whether circuits are made before a transfer asks for them.
        bool losesFrames; ///< Whether a circuit has to be empty before it is taken down.
        Ticks patience;   ///< How long a transfer waits before it takes a circuit that is wanted.
        Ticks linger;     ///< How long a circuit stays after a delivery, for acknowledgements.
        Reconfigurer::Listener onStart;
        Reconfigurer::Listener onEnd;
    };

    /// All arguments but the settings have to outlive this.
    PhaseSteering(Carrier& transport, OcsLayer& layer, OutageLog& log, Settings settings);

    /// At a place in its program, a host exchanges so many messages with each of some peers.
    void Expect(uint32_t host,
                uint64_t place,
                const std::map<uint32_t, uint32_t>& messages,
                bool isBackground,
                Results& results);
    /// Set the first circuits, at no cost.
    void Start();
    /// Write how much of the outages held traffic up, and how much did not.
    void Report(Results& results);

    void Carry(const Transfer& transfer) override;
    Framing GetJobFraming(uint32_t job) const override;

  private:
    static constexpr uint32_t NONE = UINT32_MAX;

    /// A background transfer is this many times as patient with circuits that are needed sooner.
    static constexpr Ticks BACKGROUND_PATIENCE = 8;

    /// What a host exchanges with a peer at one place of its program.
    struct Use
    {
        uint32_t messages{0};     ///< Those that are left.
        bool isBackground{false}; ///< Whether the program starts them earlier, and waits here.
    };

    /// Two hosts on one OCS.
    struct Pair
    {
        std::array<uint32_t, 2> hosts{};
        std::array<std::map<uint64_t, Use>, 2> uses{}; ///< For each host, by place.
        std::array<uint32_t, 2> claimed{NONE, NONE};   ///< A port of each.
        std::vector<Transfer> waiting{};
        Ticks waitingSince{0};
        Ticks idleFrom{0};              ///< When the last delivery stops lingering.
        std::optional<Ticks> emptyAt{}; ///< Of the circuits at its claimed ports, once withdrawn.
        uint32_t inFlight{0};
        uint32_t lit{0};    ///< Its circuits that carry traffic.
        uint32_t coming{0}; ///< Those that are being made.
    };

    struct Port
    {
        uint32_t host;
        uint32_t partner;      ///< The port at the other end of its circuit, or itself.
        bool isClaimed{false}; ///< From its claim until the new circuit is lit.
    };

    struct Host
    {
        uint32_t ocs{NONE};
        IntList ports{};                   ///< Of that OCS.
        std::map<uint32_t, Pair*> pairs{}; ///< By peer.
        uint32_t waitingPairs{0};
        uint32_t darkPorts{0};
        Ticks countedUntil{0};
    };

    /// Makes some circuits of one OCS.
    struct Worker
    {
        std::optional<Reconfigurer> reconfigurer;
        std::vector<std::pair<Pair*, std::array<uint32_t, 2>>> circuits; ///< With their ports.
    };

    void NotifySent(uint64_t id) override;
    void NotifyDelivered(uint64_t id) override;
    void NotifyProgress(uint64_t bytes) override;
    void NotifyFailure(const std::string& reason) override;

    /// @return the pair of two hosts on one OCS
    Pair& GetPair(uint32_t a, uint32_t b);
    /// @return the pair whose circuit a transfer needs, or null
    Pair* FindPair(uint32_t source, uint32_t destination);
    /// @return the pair that has the circuit at a port, or null
    Pair* FindOwner(uint32_t ocs, uint32_t port);
    /// @return the place in a host's program at which it next needs one of its pairs
    static uint64_t GetNextUse(const Pair& pair, uint32_t host);
    /// @return whether neither end waits for a pair yet, and this one needs the other pair sooner
    bool Yields(const Pair& pair, const Pair& other, uint32_t host) const;
    /// @return the ports that a host wants to give to a pair; 0 if others come first
    uint32_t GetShare(const Pair& pair, uint32_t host) const;
    /// @return whether a pair should get a circuit before a transfer asks for it
    bool GoesAhead(const Pair& pair) const;
    /// @return whether a pair has a circuit that nobody has claimed, and no other
    bool IsOpen(const Pair& pair) const;

    /// Have a host's pairs looked at, after so long.
    void Review(uint32_t host, Ticks delay = 0);
    /// Look at those hosts' pairs, and change the circuits.
    void Plan();
    /// Claim ports for a pair, if it should have another circuit and can.
    void Claim(Pair& pair, bool isAhead);
    /// @return the port that a host can best spare for a pair, or NONE
    uint32_t FindPort(const Pair& pair, uint32_t host, bool isUrgent);
    /// @return whether the circuits at a pair's claimed ports are idle
    bool IsClear(const Pair& pair);
    /// Take the circuits at the claimed ports of pairs out of the routes, and let them empty.
    void Empty(const std::vector<Pair*>& pairs);
    /// Take the circuits at a pair's claimed ports down, and note them.
    void Release(const Pair& pair, OcsLayer::Changes& released);
    /// @return a worker that is not busy
    Worker& FindWorker();
    /// A worker's circuits are lit.
    void Finish(Worker& worker);
    /// Pass a pair's waiting transfers on, if it is open.
    void Admit(Pair& pair);
    /// Add to one of the counts of a pair's hosts, after charging the time since their last change.
    void Count(const Pair& pair, uint32_t Host::* count, int change);
    void Charge(Host& host);

    Carrier& m_transport;
    OcsLayer& m_layer;
    OutageLog& m_log;
    Settings m_settings;
    std::vector<Host> m_hosts;
    std::vector<std::vector<Port>> m_ports;                      ///< By OCS.
    std::map<std::pair<uint32_t, int32_t>, uint32_t> m_onServer; ///< A host, by OCS and server.
    std::deque<Pair> m_pairs;
    std::deque<Worker> m_workers;
    /// By transfer: its pair, and whether it goes between that pair's own hosts.
    std::unordered_map<uint64_t, std::pair<Pair*, bool>> m_inFlight;
    std::set<uint32_t> m_toReview;
    bool m_hasWarned{false};  ///< Of an exchange with too many peers.
    double m_exposedTicks{0}; ///< Summed over the hosts.
    double m_hiddenTicks{0};  ///< Likewise.
};

} // namespace ns3::photonic

#endif // PHOTONIC_PHASE_STEERING_H

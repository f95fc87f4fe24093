// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_MESSENGER_H
#define PHOTONIC_MESSENGER_H

#include "photonic-matcher.h"

#include "ns3/photonic-carrier.h"
#include "ns3/photonic-units.h"

#include <functional>
#include <unordered_map>

namespace ns3::photonic
{

/// What a message costs between ranks on one host.
struct LocalCost
{
    Ticks delay{0};  ///< Whatever its size.
    WireClock clock; ///< For its bytes.
};

/// A rank, as the Messenger knows it. It names its sends, receives and timers by tokens.
class Endpoint
{
  public:
    virtual ~Endpoint() = default;

    /// Note that something is complete. Acting on it is left to Resume, which follows.
    virtual void NotifyComplete(uint32_t token) = 0;
    /// Do whatever has become possible. This is never called from within itself.
    virtual void Resume() = 0;

    uint32_t job{0};           ///< The number of its job.
    uint32_t rank{0};          ///< Within the job.
    uint32_t host{0};          ///< Where it runs.
    LocalCost localCost;       ///< Of the messages that it sends within that host.
    uint64_t bytesSent{0};     ///< So far.
    uint64_t bytesReceived{0}; ///< So far.
    Ticks latestSend{0};       ///< When the message that it received last was sent.
    uint32_t listedJob{0};     ///< Its Transfer::job: in a stream, its job's entry in the mix.
    std::optional<uint8_t> priority; ///< Of its transfers; see Transfer.
    bool sendsFlows{false};          ///< Whether its FLOW messages are flows to a transport too.
    Matcher matcher;                 ///< Its receives and unexpected messages.

  private:
    friend class Messenger;

    /// What a job has under way.
    struct Activity
    {
        uint64_t pending{0};  ///< Transfers and timers. With none, its ranks cannot move again.
        uint64_t journeys{0}; ///< Messages that are sent and not received.
    };

    Activity* m_activity{nullptr}; ///< Its job's, once the Messenger has met it.
    bool m_isExpected{false};      ///< Whether its start counts as pending there.

    /// By source, the first and last of the messages to this rank that are not up for matching yet.
    std::unordered_map<uint32_t, std::pair<uint32_t, uint32_t>> m_coming;
    bool m_isAwake{false};      ///< Whether a Resume is due.
    bool m_answersEarly{false}; ///< Whether a rendezvous that a wildcard passed over goes ahead.
};

/// How a message travels.
enum class MessageProtocol : uint8_t
{
    FLOW,       ///< At once, to no receive. It is complete on arrival.
    EAGER,      ///< At once. It is complete when it has left.
    RENDEZVOUS, ///< After a request, and the answer that a receive matches it.
    SIGNAL,     ///< In no time, and unseen by the network and the observer.
};

/// A message between two ranks.
struct Message
{
    Endpoint* source{nullptr};                        ///< The sender.
    Endpoint* destination{nullptr};                   ///< The receiver.
    uint64_t bytes{0};                                ///< The payload.
    const char* kind{""};                             ///< "p2p", "flow" or a collective's name.
    uint32_t context{0};                              ///< See Envelope.
    int32_t tag{0};                                   ///< See Envelope.
    MessageProtocol protocol{MessageProtocol::EAGER}; ///< How it travels.
    Ticks start{0};                                   ///< When it was sent.
};

/// Hears what the Messenger does.
class MessageObserver
{
  public:
    virtual ~MessageObserver() = default;
    virtual void NotifyOffered(const Message& message) = 0; ///< @param message one that was sent
    virtual void NotifyArrived(const Message& message) = 0; ///< @param message one that arrived
    virtual void NotifyProgress(uint64_t bytes) = 0;        ///< @param bytes see TransferListener
    virtual void NotifyFailure(const std::string& reason) = 0; ///< @param reason the carrier's
    /// No transfer is under way and no timer runs, so no rank will ever move again.
    virtual void NotifyStill() = 0;
};

/**
 * @ingroup photonic
 * MPI's point-to-point layer for all ranks, over a Carrier.
 *
 * Messages between two ranks are matched in the order of sending. When one overtakes others, it
 * brings their envelopes with it, so it waits for their payload only if the program does.
 *
 * A receive from any source takes the first message to arrive, but the rest of a trace is what the
 * program did after the one that it really got. Matcher::Reserve prevents most wrong choices. One
 * that stops all ranks of a job is mended: by exchanging the two messages, or by letting a
 * rendezvous that was passed over go ahead.
 *
 * Send, Receive, Probe, Cancel and SetTimer are for use within Endpoint::Resume.
 */
class Messenger : public TransferListener
{
  public:
    /// @param carrier moves the bytes @param observer is told; both outlive the run
    Messenger(Carrier& carrier, MessageObserver& observer);

    /// Send a message. The token may be NO_SLOT if the sender need not hear of its completion.
    void Send(const Message& message, uint32_t token);
    /// Post a receive.
    void Receive(Endpoint& endpoint, const Envelope& envelope, uint32_t token);
    /// Complete the token once a receive would match.
    void Probe(Endpoint& endpoint, const Envelope& envelope, uint32_t token);
    /// Withdraw and complete a receive, unless it is matched.
    void Cancel(Endpoint& endpoint, const Envelope& envelope, uint32_t token);
    /// Complete the token at a time, or now if that is past.
    void SetTimer(Endpoint& endpoint, Ticks time, uint32_t token);
    /// Have an endpoint resumed, after those that are already due.
    void Wake(Endpoint& endpoint);

    /// Note that an endpoint will be started, so that the run is not still until then.
    void ExpectStart();
    /// The same, for the endpoint's job too.
    void ExpectStart(Endpoint& endpoint);
    /// Resume an expected endpoint for the first time.
    void Start(Endpoint& endpoint);

    /// Call a function after a delay. The run is not still until then.
    void Defer(Time delay, std::function<void()> action);
    /**
     * Drop all that refers to the endpoints of a job that has ended. Not from within its events.
     * @return how many of its messages were never received
     */
    uint64_t Forget(uint32_t job);

    /// @return when a transfer last arrived or entered an empty network, if any is under way
    std::optional<Ticks> GetWaitingSince() const;
    /// @return the first answer other than "" for the two hosts of a transfer that is under way
    std::string AskOfTransfers(const std::function<std::string(uint32_t, uint32_t)>& ask) const;
    /// @return the transfers that the carrier holds
    uint64_t CountTransfers() const;
    /// @return whether the choice of a receive from any source had to be mended
    bool HasMended() const;
    /// @return when a rank last heard of anything
    Ticks GetLastActivity() const;

    void NotifySent(uint64_t id) override;
    void NotifyDelivered(uint64_t id) override;
    void NotifyProgress(uint64_t bytes) override;
    void NotifyFailure(const std::string& reason) override;

  private:
    /// How far a message has come. Only a rendezvous has the first three.
    enum class Stage : uint8_t
    {
        ASKING,
        ASKED,
        ANSWERING,
        MOVING,
        ARRIVED
    };

    /// A message under way.
    struct Journey
    {
        Message message;                ///< What was sent.
        uint32_t sendToken{NO_SLOT};    ///< The sender's.
        uint32_t receiveToken{NO_SLOT}; ///< The receiver's, once it is matched.
        uint32_t next{NO_SLOT};         ///< See Endpoint::m_coming.
        Stage stage{Stage::MOVING};     ///< How far it has come.
        bool isAnnounced{false};        ///< Whether it has come up for matching.

        Envelope GetEnvelope() const; ///< @return what it is matched by
    };

    /// Handle an event, and then resume the endpoints in a loop, which keeps the stack shallow.
    template <typename Action>
    void Handle(const Endpoint* concerned, const Action& action);
    /// @return what an endpoint's job has under way
    Endpoint::Activity& GetActivity(Endpoint& endpoint);
    /// Handle an event of an endpoint's own after a delay.
    template <typename Action>
    void Schedule(Endpoint& endpoint, Ticks delay, const Action& action);
    /// A message has been received, or needs no receive.
    void Release(uint32_t slot);
    /// Tell an endpoint of a token, unless that is NO_SLOT.
    void Complete(Endpoint& endpoint, uint32_t token);
    /// Begin the transfer of a stage.
    void Launch(uint32_t slot, Stage stage);
    /// The transfer of a message's present stage has left.
    void Leave(uint32_t slot);
    /// That transfer has arrived.
    void Land(uint32_t slot);
    /// Put a message up for matching, after those that were sent before it.
    void Announce(uint32_t slot);
    /// Take the next step that a match allows.
    void Proceed(uint32_t slot);
    /// @return whether no transfer is under way and no timer runs
    bool IsStill() const;
    /// Undo a job's standstill that wildcard receives have caused. @return false if there is none
    bool Mend(const Endpoint::Activity& job);

    Carrier& m_carrier;            ///< Moves the bytes.
    MessageObserver& m_observer;   ///< Is told.
    Slots<Journey> m_journeys;     ///< The messages under way.
    std::deque<Endpoint*> m_awake; ///< Whose Resume is due.
    bool m_isHandling{false};      ///< Whether Handle is on the stack.
    bool m_hasMended{false};       ///< Whether Mend has done anything.
    uint64_t m_transfers{0};       ///< That the carrier holds.
    uint64_t m_timers{0};          ///< Pending events of the ranks' own.
    uint64_t m_serial{0};          ///< Makes transfer ids differ although slots are reused.
    std::unordered_map<uint32_t, Endpoint::Activity> m_activities; ///< By job.
    Ticks m_waitingSince{0};                                       ///< See GetWaitingSince.
    Ticks m_now{0}; ///< The time of the latest event.
};

} // namespace ns3::photonic

#endif // PHOTONIC_MESSENGER_H

// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_LASER_H
#define PHOTONIC_LASER_H

#include "../photonic-transceiver.h"

#include "ns3/photonic-input-error.h"

#include <optional>
#include <vector>

namespace ns3::photonic
{

struct Reception;

/**
 * Follows the light of one Transceiver through fibres and parts, leaves it on record in each fibre,
 * and judges what the receiver makes of it. It does so when something on the way changes, never for
 * a frame. To the transceiver's port it is the far end of both lanes.
 */
class Laser : public LightSink, public LightSource
{
  public:
    /// @param owner the transceiver, which need not be constructed yet
    explicit Laser(Transceiver& owner);
    ~Laser() override;

    /// Follow all this light afresh from its lasers, and tell every port that it concerns.
    static void Update(const std::vector<Lightpath>& light);

    /// For a fibre: the light is at its end. @return false if it has been there before
    bool Enter(const WdmChannel& fibre, const Lightpath& path);
    /// For a receiver: the light has come to it.
    void Reach(Transceiver& receiver, const Lightpath& path);
    /// The light cannot go on. That is an error, unless it is a leak or a tuning has led it astray.
    void Refuse(const Beam& beam, const InputError& error);

    /// @copydoc Transceiver::GetTransmitLane
    Ptr<WdmChannel> GetTransmitLane() const;
    /// @copydoc Transceiver::GetReceiveLane
    Ptr<WdmChannel> GetReceiveLane() const;
    /// @return the port that sends, or null
    Ptr<NetDevice> GetPort() const;
    /// @return the rate at which it does
    DataRate GetRate() const;
    /// @copydoc Transceiver::GetPeer
    Transceiver* GetPeer() const;
    /// @copydoc Transceiver::GetBudget
    LinkBudget GetBudget() const;
    /// @copydoc Transceiver::Validate
    void Check() const;

    void Follow(uint32_t input, Lightpath& path) override;
    NetDevice* GetFarEnd() const override;
    void NotifyPathChanged(uint32_t output, Ticks cutAt) override;

  private:
    /// The end of a fibre on the light's way.
    struct Step
    {
        const WdmChannel* fibre; ///< The fibre.
        Ticks delay;             ///< From the laser.
        double powerDbm;         ///< There.
    };

    /// What becomes of the frames.
    struct Verdict
    {
        Transceiver* receiver{nullptr};         ///< Null if they are lost.
        Ticks delay{0};                         ///< To where the light ends.
        double bitErrorRate{0};                 ///< At the receiver.
        DropCause lossCause{DropCause::OUTAGE}; ///< Without a receiver.

        /// @return whether they are the same
        bool operator==(const Verdict&) const = default;
    };

    /// Take the light out of its fibres and send it out again, noting where it parts from before.
    void Retrace();
    /// Work out the verdict from all the light at the receiver, and tell the port if it is new.
    void Judge();
    /// @return the light of all lasers at the receiver that this one reaches
    const std::vector<Lightpath>& GetLightAtPeer() const;
    /// @return what that receiver gets
    Reception GetReception() const;
    /// @return the budget there, without an overview
    LinkBudget Measure() const;
    /// @return whether the budget falls short, and not merely because a part is being tuned
    bool LacksMargin() const;

    Transceiver& m_owner;                    ///< Has the attributes.
    Ptr<WdmChannel> m_transmitLane;          ///< From the port.
    Ptr<WdmChannel> m_receiveLane;           ///< To the port.
    std::vector<Step> m_way;                 ///< The fibres in order, without leaks.
    std::vector<const WdmChannel*> m_fibres; ///< All that have its light on record.
    std::vector<Transceiver*> m_receivers;   ///< All that its light or its leaks reach.
    Transceiver* m_peer{nullptr};            ///< The one at the end of m_way.
    Lightpath m_end;                         ///< The light where it ends.
    std::optional<InputError> m_fault;       ///< Why it ends there, if it should not.
    Ticks m_cutAt{NO_CUT};                   ///< Where m_way has left the one before.
    Verdict m_verdict;                       ///< What the port was last told.
    bool m_isCheckPlanned{false};            ///< Whether an event will call Check.
};

} // namespace ns3::photonic

#endif // PHOTONIC_LASER_H

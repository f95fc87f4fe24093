// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_TRANSCEIVER_H
#define PHOTONIC_TRANSCEIVER_H

#include "photonic-microring-optics.h"
#include "photonic-optical-part.h"

#include <memory>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * A laser on one wavelength, fixed or tunable, and a receiver that takes any wavelength. It puts
 * an Ethernet port's frames on its output, and gives the port those that reach its input.
 * TransceiverHelper makes both.
 *
 * The laser shines whether or not there are frames. So two on one wavelength in one fibre collide
 * until one is turned off or tuned away, and so do two of like power at one receiver.
 */
class Transceiver : public TunablePart
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    Transceiver();
    ~Transceiver() override;

    /// @return what a port takes for its transmit fibre; it has no delay, and the `DataRate`
    Ptr<WdmChannel> GetTransmitLane() const;
    /// @return what the port takes for its receive fibre
    Ptr<WdmChannel> GetReceiveLane() const;

    /// Turn the laser off, or on again, at once. Frames that are sent while it is off are lost.
    void SetLaserOn(bool isOn);
    /// @return whether the laser is turned on, though it is dark while it tunes
    bool IsLaserOn() const;

    /// @return the transceiver that this one's light now reaches, or null
    Ptr<Transceiver> GetPeer() const;
    /// @return the budget of the way there, with an overview @throws InputError without a peer
    LinkBudget GetBudget() const;

    /**
     * Look at the light's way now. Otherwise that is done in an event after each change, and the
     * error comes out of Simulator::Run.
     * @throws InputError for a wavelength that a part does not take, a loop, or too little margin
     */
    void Validate() const;

    /// @copydoc TunablePart::Tune
    /// A laser that is not `Tunable` refuses.
    void Tune(double ituChannel) override;
    std::string GetName() const override;
    void NotifyChanged() override;

  private:
    friend class Laser;

    void Pass(uint32_t input, Lightpath& path) override;
    /// @param rate that of the frames
    void SetDataRate(DataRate rate);
    /// @return that of the frames
    DataRate GetDataRate() const;

    std::unique_ptr<Laser> m_laser; ///< Follows the light, and serves the port.
    bool m_isTunable{false};        ///< See the attribute.
    bool m_isLaserOn{true};         ///< See the attribute.
    double m_launchPowerDbm{0};     ///< See the attribute.
    double m_sensitivityDbm{0};     ///< See the attribute.
    double m_minExtinctionDb{0};    ///< See the attribute.
    double m_minMarginDb{0};        ///< See the attribute.
};

} // namespace ns3::photonic

#endif // PHOTONIC_TRANSCEIVER_H

// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_WDM_CHANNEL_H
#define PHOTONIC_WDM_CHANNEL_H

#include "photonic-light.h"

#include "ns3/channel.h"
#include "ns3/data-rate.h"

#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * A simplex fibre. A full-duplex link is two of these.
 *
 * A port that sends straight into it stripes each frame over all its `Wavelengths`. Between
 * OpticalParts it carries the wavelengths of any number of Transceivers, each on its own.
 */
class WdmChannel : public Channel
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// Attach what sends into the fibre. Devices and parts call this. @throws InputError
    void SetSource(NetDevice* device, LightSource* source, uint32_t output);
    /// Attach what the fibre ends in. Devices and parts call this. @throws InputError
    void SetSink(NetDevice* device, LightSink* sink, uint32_t input);

    /// @return the rate of all wavelengths together
    DataRate GetDataRate() const;
    /// @return the propagation delay
    Time GetDelay() const;
    /// @return the wavelengths, in nanometres
    std::vector<double> GetWavelengths() const;

    /// Darken the fibre or light it again. The light that is in it when it goes dark is lost.
    void SetDark(bool isDark);
    /// @return whether the fibre is dark
    bool IsDark() const;

    /// @return the light of Transceivers at the fibre's end, with its delay from each
    const std::vector<Lightpath>& GetLight() const;

    /// Extend a path through the fibre and whatever it leads to.
    void Follow(Lightpath& path) const;
    /// Tell the source of a change that lies `cutAt` beyond the fibre's end.
    void NotifyPathChanged(Ticks cutAt) const;
    /// Work out again what becomes of the light, after a change of an attribute.
    void NotifyChanged() const;

    std::size_t GetNDevices() const override;
    Ptr<NetDevice> GetDevice(std::size_t index) const override;

  private:
    friend class Laser;

    void DoDispose() override;
    /// @return what it is called in messages
    std::string GetName() const;
    /// Take a transceiver's light to the fibre's end. @return whether it gets there
    bool Carry(Lightpath& path) const;
    /// @return the device that it ends in or leads to, or null
    NetDevice* GetSinkDevice() const;
    /// @param delay the propagation delay
    void SetDelay(Time delay);
    /// @param rate the rate of one wavelength
    void SetWavelengthRate(DataRate rate);
    /// @return the rate of one wavelength
    DataRate GetWavelengthRate() const;

    Time m_delay;                           ///< The propagation delay.
    DataRate m_wavelengthRate;              ///< The rate of one wavelength.
    uint32_t m_wavelengths;                 ///< How many there are.
    uint32_t m_firstChannel;                ///< The ITU channel of the first.
    double m_spacingGhz;                    ///< Between neighbours.
    bool m_isDark{false};                   ///< Whether light is lost.
    mutable bool m_isNotifying{false};      ///< Ends a notice that goes round a loop of OCSs.
    NetDevice* m_sourceDevice{nullptr};     ///< The device that sends.
    NetDevice* m_sinkDevice{nullptr};       ///< The device that receives.
    LightSource* m_source{nullptr};         ///< The same as m_sourceDevice.
    LightSink* m_sink{nullptr};             ///< The same as m_sinkDevice.
    uint32_t m_output{0};                   ///< The source's output.
    uint32_t m_input{0};                    ///< The sink's input.
    double m_lossDb{0};                     ///< Of the connectors.
    double m_attenuationDbPerKm{0};         ///< Of the glass.
    mutable std::vector<Lightpath> m_light; ///< Lasers add to it as they follow their light.
};

} // namespace ns3::photonic

#endif // PHOTONIC_WDM_CHANNEL_H

// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_OPTICAL_PART_H
#define PHOTONIC_OPTICAL_PART_H

#include "photonic-wdm-channel.h"

#include "ns3/event-id.h"
#include "ns3/traced-callback.h"

#include <optional>
#include <string>
#include <vector>

namespace ns3::photonic
{

class OpticalPart;

/// Where light enters a part.
struct OpticalInput
{
    Ptr<OpticalPart> part; ///< The part.
    uint32_t number;       ///< Which of its inputs.
};

/// Where light leaves a part.
struct OpticalOutput
{
    Ptr<OpticalPart> part; ///< The part.
    uint32_t number;       ///< Which of its outputs.
};

/**
 * @ingroup photonic
 * Something that fibres plug into, and that treats each wavelength on its own. Light passes with
 * no delay and no event. A part needs no node, and lasts until Simulator::Destroy once it has a
 * fibre. A subclass says how many inputs and outputs it has, and supplies Pass.
 */
class OpticalPart : public Object, public LightSink, public LightSource
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// @return its `Name`, or else its class
    virtual std::string GetName() const;
    /// @return the number of inputs
    virtual uint32_t GetInputCount() const;
    /// @return the number of outputs
    virtual uint32_t GetOutputCount() const;

    /// @return an input, for FibreHelper @throws InputError unless it exists and is free
    OpticalInput Input(uint32_t number = 0);
    /// @return an output, for FibreHelper @throws InputError unless it exists and is free
    OpticalOutput Output(uint32_t number = 0);

    /// Let a fibre end at an input. @throws InputError
    void SetInputFibre(uint32_t number, Ptr<WdmChannel> fibre);
    /// Let a fibre start at an output. @throws InputError
    void SetOutputFibre(uint32_t number, Ptr<WdmChannel> fibre);
    /// @return the fibre at an input, or null
    Ptr<WdmChannel> GetInputFibre(uint32_t number = 0) const;
    /// @return the fibre at an output, or null
    Ptr<WdmChannel> GetOutputFibre(uint32_t number = 0) const;

    /// Work out again what becomes of the light here. A subclass calls it after each change.
    virtual void NotifyChanged();

    void Follow(uint32_t input, Lightpath& path) final;
    void NotifyPathChanged(uint32_t output, Ticks cutAt) final;

  protected:
    /// Hand the light that enters at an input to Emit or Refuse, or else absorb it.
    virtual void Pass(uint32_t input, Lightpath& path) = 0;

    /// Send light on from an output, weaker by a loss. It is lost if no fibre is there.
    void Emit(uint32_t output, double lossDb, Lightpath& path) const;
    /// Before Emit: send a small share of the light to another output, as crosstalk.
    void Leak(uint32_t output, double lossDb, Lightpath path) const;
    /// Absorb light that should never have come here, and make that an error.
    void Refuse(const Lightpath& path, const std::string& cause) const;

    void DoDispose() override;

  private:
    /// @throws InputError unless a side of the part has a free port of that number
    void CheckFree(const char* side, uint32_t number, uint32_t count, bool isTaken) const;
    /// Put a fibre among those of one side.
    void Hold(std::vector<Ptr<WdmChannel>>& side, uint32_t number, Ptr<WdmChannel> fibre);

    std::string m_name;                     ///< For messages; may be empty.
    std::vector<Ptr<WdmChannel>> m_inputs;  ///< As far as the last that has a fibre.
    std::vector<Ptr<WdmChannel>> m_outputs; ///< Likewise.
};

/**
 * @ingroup photonic
 * A part that works at one wavelength, and takes time to move to another.
 */
class TunablePart : public OpticalPart
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// The signature of the trace sources.
    using TuningTracedCallback = void (*)(double ituChannel);

    /**
     * Move to another wavelength, which takes the `TuningTime`. A call meanwhile starts that time
     * again. A call for the wavelength that it has, or is moving to, does nothing.
     * @param ituChannel the wavelength
     * @throws InputError if that is outside the C band
     */
    virtual void Tune(double ituChannel);
    /// @return the wavelength that it has, or is moving to
    double GetItuChannel() const;
    /// @return whether it is between two wavelengths
    bool IsTuning() const;

  protected:
    void DoDispose() override;

    Time m_tuningTime; ///< A subclass declares the attribute, with its own default.

  private:
    /// It has reached the new wavelength.
    void FinishTuning();

    double m_ituChannel{ITU_ANCHOR_CHANNEL}; ///< The wavelength.
    bool m_isTuning{false};                  ///< Whether it is still on its way there.
    EventId m_tuned;                         ///< When it arrives.
    TracedCallback<double> m_onTuningStart;  ///< A trace source.
    TracedCallback<double> m_onTuningEnd;    ///< A trace source.
};

/**
 * @ingroup photonic
 * A passive part that sorts the wavelengths of an evenly spaced grid among its ports.
 */
class GridPart : public OpticalPart
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// @return the ITU channel at a place of the grid, counted from 0
    double GetGridChannel(uint32_t index) const;

  protected:
    /**
     * @param path some light
     * @param size the wavelengths of the grid
     * @return its place on the grid; if it has none, it has been refused
     */
    std::optional<uint32_t> FindOnGrid(const Lightpath& path, uint32_t size) const;

    uint32_t m_ports{0}; ///< See the attribute.
    double m_lossDb{0};  ///< See the attribute.

  private:
    double m_firstChannel{0}; ///< See the attribute.
    double m_spacingGhz{0};   ///< See the attribute.
};

} // namespace ns3::photonic

#endif // PHOTONIC_OPTICAL_PART_H

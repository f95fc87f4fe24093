// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_OCS_DEVICE_H
#define PHOTONIC_OCS_DEVICE_H

#include "photonic-microring-optics.h"
#include "photonic-wdm-channel.h"

#include "ns3/event-id.h"
#include "ns3/node.h"
#include "ns3/traced-callback.h"

#include <vector>

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * A silicon-photonic optical circuit switch. Light passes from an input to an output with no
 * delay and no event. It starts with input i connected to output i.
 *
 * It switches whole fibres and, between Transceivers, single wavelengths too. A transceiver's light
 * loses the optics' `InsertionLossDb` here; amplifiers and receivers are then parts of their own.
 */
class OcsDevice : public NetDevice, public LightSink, public LightSource
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// The signature of the trace sources.
    using CircuitTracedCallback = void (*)(uint32_t input, uint32_t output);

    /// Add an input and an output with their fibres, either of which may be null. @return their
    /// number
    uint32_t AddPort(Ptr<WdmChannel> input, Ptr<WdmChannel> output);
    /// @return the number of inputs, and of outputs
    uint32_t GetRadix() const;

    /**
     * Switch. The circuits that change are dark for the switching time; the others stay lit.
     * @param outputs the output of each input
     * @throws InputError unless that is a permutation
     */
    void Reconfigure(const IntList& outputs);
    /// The same, but at once, for the setting that a run starts with.
    void Preset(const IntList& outputs);

    /**
     * Send one wavelength of an input to an output of its own, as a ring on a bus does, whatever
     * Reconfigure does with the rest of that fibre. Only that wavelength is dark for the switching
     * time. The input's other wavelengths leak to the output, as far as the ring lets them.
     * @param input the input
     * @param ituChannel the wavelength
     * @param output the output
     * @throws InputError if there is no such port or channel
     */
    void ReconfigureWavelength(uint32_t input, double ituChannel, uint32_t output);
    /// The same, but at once, for the setting that a run starts with.
    void PresetWavelength(uint32_t input, double ituChannel, uint32_t output);

    /// @return the output of each input, including the circuits that are still dark
    const IntList& GetCircuits() const;
    /// @return whether an input's circuit passes light
    bool IsLit(uint32_t input) const;
    /// @return how long a changed circuit is dark
    Time GetSwitchingTime() const;

    /// Use these optics, which several switches may share, rather than the default ones.
    void SetOptics(Ptr<MicroringOptics> optics);
    /// @return the budget of an input's circuit
    LinkBudget GetBudget(uint32_t input);

    void Follow(uint32_t input, Lightpath& path) override;
    void NotifyPathChanged(uint32_t output, Ticks cutAt) override;

    // It has no address, and neither sends nor receives packets.
    // clang-format off
    void SetIfIndex(uint32_t index) override { m_ifIndex = index; }
    uint32_t GetIfIndex() const override { return m_ifIndex; }
    Ptr<Node> GetNode() const override { return m_node; }
    void SetNode(Ptr<Node> node) override { m_node = node; }
    Ptr<Channel> GetChannel() const override { return nullptr; }
    void SetAddress(Address) override {}
    Address GetAddress() const override { return {}; }
    bool SetMtu(uint16_t) override { return false; }
    uint16_t GetMtu() const override { return UINT16_MAX; }
    bool IsLinkUp() const override { return true; }
    void AddLinkChangeCallback(Callback<void>) override {}
    bool IsBroadcast() const override { return false; }
    Address GetBroadcast() const override { return {}; }
    bool IsMulticast() const override { return false; }
    Address GetMulticast(Ipv4Address) const override { return {}; }
    Address GetMulticast(Ipv6Address) const override { return {}; }
    bool IsBridge() const override { return false; }
    bool IsPointToPoint() const override { return false; }
    bool Send(Ptr<Packet>, const Address&, uint16_t) override { return false; }
    bool SendFrom(Ptr<Packet>, const Address&, const Address&, uint16_t) override { return false; }
    bool SupportsSendFrom() const override { return false; }
    bool NeedsArp() const override { return false; }
    void SetReceiveCallback(ReceiveCallback) override {}
    void SetPromiscReceiveCallback(PromiscReceiveCallback) override {}

    // clang-format on

  private:
    /// A wavelength that is switched on its own.
    struct Selection
    {
        double channel;    ///< The wavelength.
        uint32_t output;   ///< Where it goes.
        bool isLit{false}; ///< Whether it passes.
        EventId lighting;  ///< When it will again.
    };

    /// An input and the output of the same number.
    struct Port
    {
        Ptr<WdmChannel> input;              ///< The fibre that ends here.
        Ptr<WdmChannel> output;             ///< The fibre that starts here.
        uint32_t source;                    ///< The input that is connected to this output.
        bool isLit{true};                   ///< Whether this input's circuit passes light.
        EventId lighting;                   ///< When it will again.
        std::optional<double> bitErrorRate; ///< Of this input, whatever its output, once known.
        std::vector<Selection> selections;  ///< Of this input.
    };

    void DoDispose() override;
    /// Change the circuits, leaving the changed ones dark for a time.
    void Switch(const IntList& outputs, Time darkness);
    /// End an input's dark time.
    void Light(uint32_t input);
    /// Change the output of one wavelength, leaving it dark for a time.
    void Select(uint32_t input, double channel, uint32_t output, Time darkness);
    /// End the dark time of one of an input's selections.
    void LightSelection(uint32_t input, size_t index);
    /// Tell the source of an input's fibre, if it has one, of a change here.
    void NotifyInput(uint32_t input, Ticks cutAt) const;
    /// Follow the light of a transceiver.
    void Pass(uint32_t input, Lightpath& path);
    /// Follow light from an output, if that has a fibre.
    void Emit(uint32_t output, Lightpath& path) const;
    /// @return the physics
    const MicroringOptics& GetOptics();

    Ptr<Node> m_node;                            ///< The node.
    uint32_t m_ifIndex{0};                       ///< The index among the node's devices.
    Time m_switchingTime;                        ///< How long a changed circuit is dark.
    Ptr<MicroringOptics> m_optics;               ///< The physics.
    std::vector<Port> m_ports;                   ///< By number.
    IntList m_outputs;                           ///< By input.
    TracedCallback<uint32_t, uint32_t> m_onDark; ///< A trace source.
    TracedCallback<uint32_t, uint32_t> m_onLit;  ///< A trace source.
};

} // namespace ns3::photonic

#endif // PHOTONIC_OCS_DEVICE_H

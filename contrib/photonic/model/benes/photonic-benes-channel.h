// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_BENES_CHANNEL_H
#define PHOTONIC_BENES_CHANNEL_H

#include "photonic-benes-arbiter.h"
#include "photonic-benes-optics.h"

#include "ns3/channel.h"
#include "ns3/event-id.h"
#include "ns3/photonic-carrier.h"

#include <functional>
#include <memory>
#include <vector>

namespace ns3::photonic
{

class BenesNetDevice;

/**
 * @ingroup photonic
 * The bufferless MZI Benes switch of Kynigos et al. 2021, with its controller and its fibres. It
 * carries the frames of BenesNetDevices, and whole messages as a Carrier.
 *
 * Set the attributes before the first Attach. The controller knows of a flow at once and takes no
 * time to decide. It schedules nothing while no flow waits.
 */
class BenesChannel : public Channel, public Carrier
{
  public:
    /// @return the object TypeId
    static TypeId GetTypeId();

    /// How long a path is held.
    enum Switching
    {
        CIRCUIT, ///< For a whole message, or for the frames that waited when it was granted.
        TDM,     ///< For a slot. Slots follow each other from time zero.
    };

    /// The signature of the "PathLit" trace source. The span includes the tuning time.
    using PathLitTracedCallback = void (*)(const BenesPath& path, Time begin, Time end);
    /// Hears that an input sent bytes to an output from one time to another.
    using LoadCallback = Callback<void, uint32_t, uint32_t, Ticks, Ticks, uint64_t>;

    BenesChannel();
    ~BenesChannel() override;

    /// Check the attributes against each other. @throws InputError
    void Validate() const;

    /**
     * Plug a device into the next port. One that is no host yet, and has not had EnableArp, becomes
     * the host of the port's number. It follows its IPv4 address if that turns out to be another.
     * @throws InputError
     */
    void Attach(Ptr<BenesNetDevice> device);
    /// Spread frames for addresses beyond the switch over these ports, by flow, and not drop them.
    void SetUplinks(const std::vector<uint32_t>& ports);
    /// Use fixed random streams. @return the number used
    int64_t AssignStreams(int64_t stream);

    /// @return the radix
    uint32_t GetPorts() const;
    /// @return the wavelengths of a port
    uint32_t GetWavelengths() const;
    /// @return the rate of a port, over all its wavelengths
    DataRate GetPortRate() const;
    /// @return how long a path is held
    Switching GetSwitching() const;
    /// @return the least time that a bit takes from host to host
    Time GetIdleLatency() const;
    /// @return roughly, the round trip of a frame and its answer, with their waits for a path
    Time GetRoundTrip() const;
    /// @return the losses and powers, to read or to set
    Ptr<BenesOptics> GetOptics() const;
    /// @return the loss and energy so far, after the first Attach
    const BenesMeter& GetMeter() const;
    /// @return the waiting flows and the contention so far, after the first Attach
    const BenesQueues& GetQueues() const;
    /// @return the flows that it has been given, after the first Attach
    uint64_t GetFlowCount() const;

    /// Say who hears of the load. It is told late, and in full only by FlushLoad.
    void SetLoadCallback(LoadCallback callback);
    /// Tell of the load up to a time.
    void FlushLoad(Time until);

    /// For a device: queue a frame. @return false if no port leads to its destination
    bool Send(uint32_t input, const EthernetFrame& frame);

    void Carry(const Transfer& transfer) override;
    std::size_t GetNDevices() const override;
    Ptr<NetDevice> GetDevice(std::size_t port) const override;

  private:
    friend class BenesRack;
    struct Core;

    /// Takes the bytes of a flow that an output gets from one time to another.
    using Sink = std::function<
        void(uint32_t output, const BenesFlow& flow, uint64_t bytes, Ticks begin, Ticks end)>;

    /// A path, and the bytes that it has been given to send.
    struct Circuit
    {
        const BenesPath* path{nullptr}; ///< Null if the input is free.
        Ticks tuned{0};                 ///< When it can send its first byte.
        Ticks end{0};                   ///< When it goes dark.
        uint64_t offset{0};             ///< The byte times since then that are used or have passed.
    };

    /// Bytes that an input sends back to back, and that the LoadCallback has not heard of.
    struct Burst
    {
        uint32_t output{0}; ///< Where to.
        Ticks begin{0};     ///< From when.
        Ticks end{0};       ///< Until when.
        uint64_t bytes{0};  ///< How many.
    };

    static constexpr Ticks NEVER = INT64_MAX; ///< The time of a round that is not planned.

    void DoDispose() override;

    /// Build the fabric, unless that is done. @throws InputError
    void Open();
    /// Let the devices find each other at IPv4 addresses that are not those of their numbers.
    void FollowAddresses();
    /// Tell the devices of bytes of a frame that are sent from begin to end.
    void SendFrame(uint32_t input, const BenesFlow& flow, uint64_t bytes, Ticks begin, Ticks end);
    /// @return the rate of a port
    double GetBytesPerTick() const;
    /// @return the bytes of a slot that tuning leaves; below 1 if there are none
    int64_t GetSlotBytes() const;
    /// Queue a flow, and see that it gets its turn.
    void Submit(uint32_t input, uint32_t output, BenesFlow flow);
    /// Plan a round for an instant, unless one comes sooner.
    void PlanRound(Ticks instant);
    /// Hold the planned round.
    void RunRound();
    /// Fill what is left of an input's slot. @return the bytes of a message that it cuts short
    uint64_t FillSlot(uint32_t input);
    /// Give an input's new circuit its message or its frames, and so its end.
    void FillCircuit(uint32_t input);
    /// Send the next bytes of the oldest flow on an input's path, to end by a limit. @return when
    Ticks Transmit(uint32_t input, uint64_t bytes, Ticks limit);
    /// Tell the listener of a message whose last bytes are sent from begin to end.
    void FinishTransfer(uint64_t transfer, uint64_t bytes, Ticks begin, Ticks end);
    /// Tell the listener of payload once it has arrived, if its last byte is sent at a time.
    void ScheduleProgress(uint64_t bytes, Ticks sent);
    /// Tell the LoadCallback of an input's burst, as far as it has come by a time.
    void FlushBurst(uint32_t input, Ticks until);

    uint32_t m_ports;            ///< The radix.
    uint32_t m_wavelengths;      ///< Of a port.
    DataRate m_wavelengthRate;   ///< Of one wavelength.
    Time m_linkDelay;            ///< Of one fibre.
    Switching m_switching;       ///< How long a path is held.
    uint64_t m_segmentSize;      ///< The bytes that take as long as a slot.
    Time m_tuningTime;           ///< Lost at the start of every slot or circuit.
    Ptr<BenesRouting> m_routing; ///< Who chooses paths.
    Ptr<BenesArbiter> m_arbiter; ///< Who chooses flows.
    Ptr<BenesOptics> m_optics;   ///< The losses and powers.

    std::unique_ptr<Core> m_core;               ///< What the first Attach builds.
    std::vector<Ptr<BenesNetDevice>> m_devices; ///< By port.
    std::vector<uint32_t> m_uplinks;            ///< See SetUplinks.
    std::vector<Circuit> m_circuits;            ///< By input.
    std::vector<Burst> m_bursts;                ///< By input.
    Ticks m_roundInstant{NEVER};                ///< The instant of the planned round.
    EventId m_roundEvent;                       ///< The planned round.
    bool m_hasStreams{false};                   ///< Whether AssignStreams has run.
    LoadCallback m_load;                        ///< Who hears of the load.
    Sink m_sink; ///< If set, it stands for the devices and the listener.
    TracedCallback<const BenesPath&, Time, Time> m_pathLit; ///< A trace source.
};

} // namespace ns3::photonic

#endif // PHOTONIC_BENES_CHANNEL_H

// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_ROTOR_CARRIER_H
#define PHOTONIC_ROTOR_CARRIER_H

#include "photonic-rotor-rack.h"

#include "ns3/photonic-carrier.h"
#include "ns3/photonic-slots.h"

namespace ns3::photonic
{

/**
 * The lossless transport on a rotor network. A host sends a packet only when it has reserved room
 * for it in the ToR's queue for its destination, and the ToRs do the same among themselves.
 */
class RotorCarrier : public Carrier, private FrameReceiver
{
  public:
    /// @param network which has to outlive it @param hosts their devices @param settings sizes
    RotorCarrier(RotorNetwork& network,
                 std::vector<Ptr<EthernetDevice>> hosts,
                 const CreditSettings& settings);

    void Carry(const Transfer& transfer) override;
    Framing GetFraming() const override;

  private:
    class Piece;

    /// A transfer that is under way.
    struct Message : FrameSender
    {
        void TakeTurn() override;

        RotorCarrier* carrier{nullptr};
        uint32_t slot{0};
        Transfer transfer{};
        uint64_t unsent{0};  ///< Bytes.
        uint64_t missing{0}; ///< Packets that have not arrived.
    };

    /// Send packets of a message until it has to wait, or has none left.
    void Send(Message& message);
    void Receive(const EthernetFrame& frame) override;

    RotorNetwork& m_network;
    std::vector<Ptr<EthernetDevice>> m_hosts;
    CreditSettings m_settings;
    Slots<Message> m_messages;
};

} // namespace ns3::photonic

#endif // PHOTONIC_ROTOR_CARRIER_H

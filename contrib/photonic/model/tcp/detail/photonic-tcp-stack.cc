// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-tcp-stack.h"

#include "photonic-linux-cubic.h"

#include "ns3/photonic-tcp-socket.h"
#include "ns3/tcp-cubic.h"

namespace ns3::photonic
{

namespace
{

/// From ns-3.45 on, BBR expects to be given an estimator of its own.
template <typename Control>
void
OfferRateOps(Control& control)
{
    if constexpr (requires { control.SetRateOps(nullptr); })
    {
        control.SetRateOps(CreateObject<TcpRateLinux>());
    }
}

} // namespace

TcpStack::TcpStack(TcpContext& context, const Topology& topology)
    : m_rules(context)
{
    const auto model = context.congestionControl.Create<TcpCongestionOps>();
    if (context.settings.congestionControl == TcpCubic::GetTypeId())
    {
        m_cubic = CreateObject<LinuxCubic>(*model);
    }
    const auto state = CreateObject<TcpSocketState>();
    state->m_segmentSize = m_rules.mss;
    model->Init(state);
    m_rules.UseState(state);

    auto* const control = topology.GetCircuitControl();
    if (control && context.settings.HeedsCircuits())
    {
        m_circuits = std::make_unique<TcpCircuits>(context.settings);
        m_rules.circuits = m_circuits.get();
        control->Subscribe(m_circuits.get());
    }

    // Hosts were not switched on together, so their timers tick at different moments.
    constexpr double TICKS_APART = 4096;
    const double spread = TICKS_APART * static_cast<double>(m_rules.tick);
    for (uint32_t host = 0; host < topology.GetHosts().GetN(); ++host)
    {
        const auto device = topology.GetHostDevice(host);
        const auto offset = static_cast<Ticks>(spread * context.jitter.Uniform());
        m_hosts.push_back({device, &device->GetInterface(), offset});
    }
}

Ptr<TcpCongestionOps>
TcpStack::MakeControl()
{
    if (m_cubic)
    {
        return m_cubic->Fork();
    }
    const auto control = m_rules.context->MakeControl();
    if (control->HasCongControl())
    {
        OfferRateOps(*control);
    }
    return control;
}

} // namespace ns3::photonic

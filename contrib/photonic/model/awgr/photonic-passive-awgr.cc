// SPDX-License-Identifier: GPL-2.0-only

#include "photonic-passive-awgr.h"

#include "photonic-awgr-switch.h"

#include "ns3/photonic-components.h"
#include "ns3/photonic-input-error.h"

namespace ns3::photonic
{

NS_OBJECT_ENSURE_REGISTERED(PassiveAwgr);

TypeId
PassiveAwgr::GetTypeId()
{
    static TypeId tid =
        MakeComponentTypeId<PassiveAwgr, GridPart>("PassiveAwgr")
            .AddAttribute("Ranges",
                          "The free spectral ranges that it passes. Each has a wavelength for "
                          "every port, and repeats the pattern of the first.",
                          TypeId::ATTR_GET | TypeId::ATTR_CONSTRUCT,
                          UintegerValue(1),
                          MakeUintegerAccessor(&PassiveAwgr::m_ranges),
                          MakeUintegerChecker<uint32_t>(1, 1024));
    return tid;
}

double
PassiveAwgr::GetItuChannel(uint32_t input, uint32_t output, uint32_t range) const
{
    if (std::max(input, output) >= m_ports)
    {
        throw InputError(GetName(), "has no port ", std::max(input, output), "; it has ", m_ports);
    }
    if (range >= m_ranges)
    {
        throw InputError(GetName(), "has no range ", range, "; it has ", m_ranges);
    }
    return GetGridChannel(Awgr(m_ports).GetWavelength(input, output, range));
}

uint32_t
PassiveAwgr::GetInputCount() const
{
    return m_ports;
}

uint32_t
PassiveAwgr::GetOutputCount() const
{
    return m_ports;
}

void
PassiveAwgr::Pass(uint32_t input, Lightpath& path)
{
    if (const auto index = FindOnGrid(path, m_ports * m_ranges))
    {
        Emit(Awgr(m_ports).GetOutput(input, *index), m_lossDb, path);
    }
}

} // namespace ns3::photonic

// SPDX-License-Identifier: GPL-2.0-only

#include "ns3/photonic-schema.h"
#include "ns3/photonic-units.h"

#include <iostream>

using namespace ns3::photonic;

int
main()
{
    UsePicoseconds();
    std::cout << DescribeSections().Dump() << '\n';
}

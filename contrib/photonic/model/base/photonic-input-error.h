// SPDX-License-Identifier: GPL-2.0-only

#ifndef PHOTONIC_INPUT_ERROR_H
#define PHOTONIC_INPUT_ERROR_H

#include <sstream>
#include <stdexcept>
#include <string>

/**
 * @defgroup photonic Photonic networks
 *
 * Optical links and switches, a reconfiguration controller, and trace replay.
 */

namespace ns3::photonic
{

/**
 * @ingroup photonic
 * A setting or a file that the user has to correct.
 *
 * It is an exception rather than NS_FATAL_ERROR so that a Python interpreter survives it.
 */
class InputError : public std::runtime_error
{
  public:
    /**
     * @param place the scenario key ("network.pods"), or the file and the place in it
     * @param cause what is wrong, in pieces that are streamed one after another
     */
    template <typename... Pieces>
    InputError(const std::string& place, const Pieces&... cause)
        : std::runtime_error(Join(place, ": ", cause...))
    {
    }

  private:
    /// @return the pieces as one text
    template <typename... Pieces>
    static std::string Join(const Pieces&... pieces)
    {
        std::ostringstream text;
        (text << ... << pieces);
        return text.str();
    }
};

} // namespace ns3::photonic

#endif // PHOTONIC_INPUT_ERROR_H

// A GPU for a card that has no file: its generation, with what the driver reports of the card.
#pragma once

#include <cstdint>
#include <string>

#include <warpsim/arch/gpu.hpp>

namespace warpsim::arch {

/// A figure of 0 is unknown.
struct Card {
  std::string name;           ///< As the driver prints it.
  uint32_t architecture = 0;  ///< 90 for compute capability 9.0.
  uint32_t sms = 0;
  uint32_t smMhz = 0;
  uint32_t dramMhz = 0;
  uint32_t dramBusBits = 0;
  uint32_t l2Bytes = 0;
};

/// The shipped product of that name, or else the card's generation under the card's name; in either case with
/// the card's figures. What the driver does not report, such as L2's bandwidth, is scaled along with them.
/// Throws an Error if neither the name nor the generation is known.
Gpu gpuOfCard(const Card& card);

}  // namespace warpsim::arch

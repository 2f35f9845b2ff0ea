// The phrases that an explanation's text, page and graphs share, and the rules for what they leave out.
#pragma once

#include <string>

#include <warpsim/explain/explanation.hpp>

namespace warpsim::report {

/// Whether a cause is listed: if its points do not round to 0, and always for Unexplained, the model's own
/// error.
bool isWorthShowing(const validation::Cause& cause);
/// The causes are undecided, and large enough for that to matter.
bool isWorthDeciding(const explain::Explanation& explanation);
bool isNotable(const explain::SideFigure& aside);
/// Whether the advice was replayed, and saves less than a percent.
bool savesNoTime(const explain::Advice& advice);

std::string pointsText(double points);                             ///< "-2.5", "+2.5" or "0.0"
std::string placeOf(const explain::HotSpot& spot);                 ///< "scale.cu:12"; empty without a line.
std::string stallWords(const std::string& reason);                 ///< "on global memory"
std::string samplesText(const explain::Explanation& explanation);  ///< ", of 2,400 samples", or empty.
std::string smsText(const explain::Explanation& explanation);      ///< "132 SMs", or "a guessed 20 SMs"
std::string undecidedText(const explain::Undecided& undecided);
std::string titleOf(const explain::Explanation& explanation);  ///< "Launch 2: saxpy"

}  // namespace warpsim::report

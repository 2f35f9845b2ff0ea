// What the text, the page and the graphs say alike of an explanation, and what they leave out.
#pragma once

#include <string>

#include <warpsim/explain/explanation.hpp>

namespace warpsim::report {

/// It does not round to nothing, or it is the model's own error, which always shows.
bool isWorthShowing(const validation::Cause& cause);
/// The causes are undecided, and large enough for that to matter.
bool isWorthDeciding(const explain::Explanation& explanation);
bool isNotable(const explain::Aside& aside);
/// Its replay saves less than a percent.
bool savesNoTime(const explain::Advice& advice);

std::string pointsText(double points);                             ///< "-2.5", "+2.5" or "0.0"
std::string placeOf(const explain::HotSpot& spot);                 ///< "scale.cu:12"; empty without a line.
std::string stallWords(const std::string& reason);                 ///< "on global memory"
std::string samplesText(const explain::Explanation& explanation);  ///< ", of 2,400 samples", or empty.
std::string smsText(const explain::Explanation& explanation);      ///< "132 SMs", or "a guessed 20 SMs"
std::string undecidedText(const explain::Undecided& undecided);
std::string titleOf(const explain::Explanation& explanation);  ///< "Launch 2: saxpy"

}  // namespace warpsim::report

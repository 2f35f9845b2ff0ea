// Reads gzip and xz streams piece by piece.
#pragma once

#include <functional>
#include <string>

namespace warpsim {

/// Gives the next piece of some bytes, and an empty one at their end.
using PieceSource = std::function<std::string()>;

// Both read on through streams that were appended to each other. What they return throws an Error where the
// bytes are damaged or cut short.
PieceSource unpackGzip(PieceSource packed);
PieceSource unpackXz(PieceSource packed);

}  // namespace warpsim

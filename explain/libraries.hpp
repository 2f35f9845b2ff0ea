// Tells a library's kernels by their names. Their callers can change neither registers nor blocks.
#pragma once

#include <cstdint>
#include <string_view>

namespace warpsim::explain {

struct Library {
  std::string_view name;      ///< Words that follow "a kernel of", as "cuBLAS".
  std::string_view tuning;    ///< How a caller gets another kernel for the same work; empty if it cannot.
  bool communicates = false;  ///< Its kernels are collectives, which wait for other GPUs.
};

/// Null for a kernel that is the user's own, as far as its name tells. `blocks` is 0 for an unknown grid.
const Library* libraryOf(std::string_view kernelName, uint64_t blocks);

/// Whether the name is that of a matrix product, a convolution or attention.
bool isNamedAsMatrixProduct(std::string_view kernelName);

}  // namespace warpsim::explain

#pragma once

namespace warpsim::capture {

/// Whether this thread is inside the NVTX range that the capture selects. True if it selects none.
bool insideSelectedRange();
/// Whether any thread has pushed it.
bool selectedRangeIsPushed();

}  // namespace warpsim::capture

#pragma once

#include <memory>

#include "pten/backends/gpu/event.h"
#include "pten/core/allocator.h"

namespace pten::gpu {

// Holds host memory that a copy uses until `queue` has run all that it has been given so far.
void KeepForCopy(const Queue& queue, std::shared_ptr<Allocation> memory);

// Lets go of what finished copies were holding.
void ReleaseFinishedCopies();

void ReleasePinnedCache();

}  // namespace pten::gpu

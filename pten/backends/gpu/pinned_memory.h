#pragma once

#include <memory>

#include "pten/backends/gpu/event.h"
#include "pten/core/allocator.h"

namespace pten::gpu {

// Holds host memory that a queued copy uses until `event` is reached.
void KeepUntil(Event event, std::shared_ptr<Allocation> memory);

// Lets go of what finished copies were holding.
void ReleaseFinishedCopies();

void ReleasePinnedCache();

}  // namespace pten::gpu

// The one header that a user of pten includes.
#pragma once

// Tensors and operators.
#include "pten/api/include/by_name.h"
#include "pten/api/include/creation.h"
#include "pten/api/include/detection.h"
#include "pten/api/include/elementwise.h"
#include "pten/api/include/indexing.h"
#include "pten/api/include/normalization.h"
#include "pten/api/include/operators.h"
#include "pten/api/include/reduce.h"
#include "pten/api/include/repeat.h"
#include "pten/api/include/resize.h"
#include "pten/api/include/sampling.h"
#include "pten/api/include/tensor.h"
#include "pten/api/include/trace.h"
#include "pten/api/include/view.h"
#include "pten/core/error.h"

// Threads, streams and memory.
#include "pten/backends/cpu/cpu_context.h"
#include "pten/backends/gpu/gpu_context.h"

// For writing kernels, and for calling them directly.
#include "pten/core/kernel_registry.h"
#include "pten/infermeta/creation.h"
#include "pten/infermeta/detection.h"
#include "pten/infermeta/elementwise.h"
#include "pten/infermeta/indexing.h"
#include "pten/infermeta/normalization.h"
#include "pten/infermeta/reduce.h"
#include "pten/infermeta/repeat.h"
#include "pten/infermeta/resize.h"
#include "pten/infermeta/rules.h"
#include "pten/infermeta/sampling.h"
#include "pten/infermeta/view.h"
#include "pten/kernels/lookup.h"

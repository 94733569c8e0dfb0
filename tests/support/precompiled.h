// The headers that most C++ files have, for FASTNB_TEST_PRECOMPILE.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#if __has_include(<OpenMM.h>)
#include <OpenMM.h>
#include <openmm/common/ComputeContext.h>
#include <openmm/internal/ContextImpl.h>
#include <openmm/kernels.h>
#endif

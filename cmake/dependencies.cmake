include(FetchContent)

# Uses an installed copy of the CMake package `name`, else downloads a pinned release. No version
# is asked for, because Abseil's package accepts only an exact match.
macro(pten_require name debian_package repository tag)
  FetchContent_Declare(${name}
    URL https://github.com/${repository}/archive/refs/tags/${tag}.tar.gz
    SYSTEM
    FIND_PACKAGE_ARGS CONFIG)
  find_package(${name} CONFIG QUIET)
  if(NOT ${name}_FOUND)
    message(NOTICE "${name} is not installed, so ${tag} is downloaded. "
                   "Without a network, install it instead: apt install ${debian_package}")
  endif()
  FetchContent_MakeAvailable(${name})
endmacro()

# These matter only to downloaded copies. Those that the static library needs install beside it.
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
set(ABSL_ENABLE_INSTALL ON)
set(ABSL_PROPAGATE_CXX_STD ON)
set(FMT_INSTALL ON)
foreach(option HWY_ENABLE_CONTRIB HWY_ENABLE_EXAMPLES HWY_ENABLE_TESTS INSTALL_GTEST
               BENCHMARK_ENABLE_TESTING BENCHMARK_ENABLE_INSTALL)
  set(${option} OFF CACHE BOOL "")
endforeach()

find_package(Threads REQUIRED)
pten_require(absl libabsl-dev abseil/abseil-cpp 20240722.0)
pten_require(fmt libfmt-dev fmtlib/fmt 11.0.2)
pten_require(hwy libhwy-dev google/highway 1.2.0)
if(NOT TARGET hwy::hwy)
  add_library(hwy::hwy ALIAS hwy)
endif()
if(PTEN_BUILD_TESTS)
  pten_require(GTest "libgtest-dev libgmock-dev" google/googletest v1.15.2)
endif()
if(PTEN_BUILD_BENCHMARKS)
  pten_require(benchmark libbenchmark-dev google/benchmark v1.9.1)
endif()

cmake_minimum_required(VERSION 3.25)
project(pten VERSION 0.1.0 DESCRIPTION "A standalone tensor kernel library" LANGUAGES CXX)

option(PTEN_BUILD_TESTS "Build the tests" OFF)
option(PTEN_BUILD_EXAMPLES "Build the examples" OFF)
option(PTEN_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(PTEN_BUILD_PYTHON "Build the Python package" OFF)
option(PTEN_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

# The flags of everything that this project compiles. A fused multiply-add could pick another pixel.
add_library(pten_flags INTERFACE)
target_compile_options(pten_flags INTERFACE
  -Wall -Wextra -Wshadow $<$<BOOL:${PTEN_WERROR}>:-Werror> -ffp-contract=off)

add_subdirectory(pten)
include(cmake/install.cmake)

if(PTEN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(pten/tests)
endif()
if(PTEN_BUILD_EXAMPLES)
  add_subdirectory(examples/demo)
endif()
if(PTEN_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(PTEN_BUILD_PYTHON)
  add_subdirectory(python)
endif()

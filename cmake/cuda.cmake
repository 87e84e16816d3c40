# CUDA is used where its compiler is found. PTEN_WITH_CUDA=ON insists on it, and OFF leaves it out.
if(NOT DEFINED PTEN_WITH_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  option(PTEN_WITH_CUDA "Build the CUDA backend" ${CMAKE_CUDA_COMPILER})
endif()
if(NOT PTEN_WITH_CUDA)
  return()
endif()

# Machine code for Ampere and Hopper, and PTX that the driver compiles for any card since Turing.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90-real CACHE STRING "")
endif()
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)

# Defines the target examples::<name>, for a C library that comes with no CMake package.
function(examples_require name header debian_package)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${name})
  find_library(${name}_LIBRARY ${name})
  if(NOT ${name}_INCLUDE_DIR OR NOT ${name}_LIBRARY)
    message(FATAL_ERROR "The examples need lib${name}: apt install ${debian_package}")
  endif()
  add_library(examples::${name} UNKNOWN IMPORTED)
  set_target_properties(examples::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

examples_require(stb stb_image.h libstb-dev)
examples_require(exif libexif/exif-data.h libexif-dev)

add_library(pten_example_images OBJECT
  images/drawing.cc images/image_file.cc images/orientation.cc)
target_link_libraries(pten_example_images PUBLIC pten::pten pten_flags examples::stb examples::exif)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_subdirectory(demo)
add_subdirectory(jobs)

# Defines the target demo::<name>, for a C library that comes with no CMake package.
function(demo_require name header debian_package)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${name})
  find_library(${name}_LIBRARY ${name})
  if(NOT ${name}_INCLUDE_DIR OR NOT ${name}_LIBRARY)
    message(FATAL_ERROR "The demo needs lib${name}: apt install ${debian_package}")
  endif()
  add_library(demo::${name} UNKNOWN IMPORTED)
  set_target_properties(demo::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

demo_require(stb stb_image.h libstb-dev)
demo_require(exif libexif/exif-data.h libexif-dev)

add_library(pten_demo_images OBJECT image_file.cc orientation.cc)
target_link_libraries(pten_demo_images PUBLIC pten::pten pten_flags demo::stb demo::exif)

add_executable(pten_demo main.cc contact_sheet.cc test_chart.cc)
target_link_libraries(pten_demo PRIVATE pten_demo_images)
set_target_properties(pten_demo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

if(PTEN_BUILD_TESTS)
  include(GoogleTest)
  add_executable(pten_demo_tests tests/demo_test.cc tests/pictures.cc)
  target_link_libraries(pten_demo_tests PRIVATE pten_demo_images GTest::gmock GTest::gtest_main)
  target_compile_options(pten_demo_tests PRIVATE -O1)
  target_compile_definitions(pten_demo_tests PRIVATE "PTEN_DEMO=\"$<TARGET_FILE:pten_demo>\"")
  add_dependencies(pten_demo_tests pten_demo)
  gtest_discover_tests(pten_demo_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
endif()

set(dependencies
  absl::cleanup absl::inlined_vector absl::node_hash_map absl::strings fmt::fmt hwy::hwy Threads::Threads)

# One set of objects serves both libraries.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  core/*.cc backends/*.cc infermeta/*.cc kernels/*.cc api/*.cc)
add_library(pten_objects OBJECT ${sources})
target_include_directories(pten_objects PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(pten_objects PRIVATE PTEN_BUILDING_LIBRARY)
# GCC vectorises neither floor nor a choice between two floats while an operation may trap.
target_compile_options(pten_objects PRIVATE
  -fopenmp-simd -fno-trapping-math -fno-semantic-interposition -ffunction-sections -fdata-sections)
target_link_libraries(pten_objects PRIVATE pten_flags ${dependencies})
set_target_properties(pten_objects PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(pten SHARED $<TARGET_OBJECTS:pten_objects>)
add_library(pten_archive STATIC $<TARGET_OBJECTS:pten_objects>)
foreach(library pten pten_archive)
  target_link_libraries(${library} PRIVATE ${dependencies})
  target_compile_features(${library} INTERFACE cxx_std_17)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
set_target_properties(pten_archive PROPERTIES OUTPUT_NAME pten)
set_target_properties(pten PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)

# nodelete: the pool's threads run this library's code until the process ends.
target_link_options(pten PRIVATE
  LINKER:-z,nodelete LINKER:--gc-sections LINKER:--as-needed LINKER:-Bsymbolic-functions)

# Nothing refers to a kernel's registration, so a plain static link would leave it out.
add_library(pten_static INTERFACE)
target_link_libraries(pten_static INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,pten::pten_archive>")

# A shared library keeps its copy of pten to itself. If it exported it, every copy in the process
# would register its kernels with the first one's factory.
target_link_options(pten_static INTERFACE
  "$<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>:LINKER:--exclude-libs,libpten.a>")

foreach(library pten pten_archive pten_static)
  add_library(pten::${library} ALIAS ${library})
endforeach()

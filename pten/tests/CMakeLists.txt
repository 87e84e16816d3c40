include(GoogleTest)

file(GLOB support CONFIGURE_DEPENDS support/*.cc)
add_library(pten_test_support OBJECT ${support})
# The tests use the shared library, so they also show that all of the API is exported.
target_link_libraries(pten_test_support PUBLIC pten::pten pten_flags GTest::gmock fmt::fmt)
# Optimising the tests would double their build time, and hardly shorten their run.
target_compile_options(pten_test_support PUBLIC -O1)

file(GLOB sources CONFIGURE_DEPENDS core/*.cc backends/*.cc kernels/*.cc api/*.cc)
# Only the kernel suites have loops that are worth optimising at all.
file(GLOB unoptimised core/*.cc backends/*.cc api/*.cc)
set_source_files_properties(${unoptimised} PROPERTIES COMPILE_OPTIONS -O0)
# The shared library hides cpu_count.cc, whose tests need to give it a fake file system.
add_executable(pten_tests ${sources} ../backends/cpu/cpu_count.cc)
target_link_libraries(pten_tests PRIVATE pten_test_support GTest::gtest_main absl::strings)
gtest_discover_tests(pten_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)

add_subdirectory(build)
add_subdirectory(slow)

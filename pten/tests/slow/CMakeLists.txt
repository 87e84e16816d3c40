file(GLOB sources CONFIGURE_DEPENDS *_test.cc)
add_executable(pten_slow_tests ${sources})
target_link_libraries(pten_slow_tests PRIVATE pten_test_support GTest::gtest_main)
# One at a time, as each takes several gigabytes.
gtest_discover_tests(pten_slow_tests DISCOVERY_MODE PRE_TEST
  PROPERTIES LABELS slow RUN_SERIAL TRUE TIMEOUT 900)

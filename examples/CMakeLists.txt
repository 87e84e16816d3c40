if(PTEN_BUILD_TESTS)
  enable_testing()
endif()
add_subdirectory(demo)

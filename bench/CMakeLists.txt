file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(pten_bench ${sources})
target_link_libraries(pten_bench PRIVATE pten::pten pten_flags benchmark::benchmark fmt::fmt hwy::hwy)

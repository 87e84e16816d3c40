# The programs EXPECTED and ACTUAL must list the same kernels.
cmake_minimum_required(VERSION 3.25)

execute_process(COMMAND ${EXPECTED} OUTPUT_VARIABLE expected COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${ACTUAL} OUTPUT_VARIABLE actual COMMAND_ERROR_IS_FATAL ANY)
if(NOT expected MATCHES "interpolate \\(CPU")
  message(FATAL_ERROR "${EXPECTED} lacks the library's kernels:\n${expected}")
elseif(NOT actual STREQUAL expected)
  message(FATAL_ERROR "${ACTUAL} lists\n${actual}\nbut ${EXPECTED} lists\n${expected}")
endif()

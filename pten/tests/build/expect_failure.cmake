# cmake -DMESSAGE=regex -P expect_failure.cmake -- command...
cmake_minimum_required(VERSION 3.25)

math(EXPR last "${CMAKE_ARGC} - 1")
foreach(i RANGE ${last})
  if(after_dashes)
    list(APPEND command "${CMAKE_ARGV${i}}")
  elseif(CMAKE_ARGV${i} STREQUAL "--")
    set(after_dashes TRUE)
  endif()
endforeach()

set(ENV{LC_ALL} C)
execute_process(COMMAND ${command} RESULT_VARIABLE status
                OUTPUT_VARIABLE output ERROR_VARIABLE output)
if(status EQUAL 0)
  message(FATAL_ERROR "The command should have failed. It printed:\n${output}")
elseif(NOT output MATCHES "${MESSAGE}")
  message(FATAL_ERROR "The command failed (${status}), but not with \"${MESSAGE}\":\n${output}")
endif()

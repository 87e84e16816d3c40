# Each header in INCLUDE_DIR must compile alone as C++17, and expose none of pten's dependencies.
cmake_minimum_required(VERSION 3.25)

file(GLOB_RECURSE headers RELATIVE ${INCLUDE_DIR} ${INCLUDE_DIR}/pten/*.h)
if(NOT "pten/api/all.h" IN_LIST headers)
  message(FATAL_ERROR "pten/api/all.h is not in ${INCLUDE_DIR}")
endif()

foreach(header IN LISTS headers)
  file(STRINGS ${INCLUDE_DIR}/${header} exposed REGEX "# *include *[<\"](absl|fmt|hwy)/")
  if(exposed)
    message(SEND_ERROR "${header} exposes a dependency: ${exposed}")
  endif()

  execute_process(
    COMMAND ${COMPILER} -std=c++17 -fsyntax-only -Wall -Wextra -Wpedantic -Werror -I${INCLUDE_DIR}
            -include ${INCLUDE_DIR}/${header} -x c++ /dev/null
    RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(SEND_ERROR "${header} does not compile on its own")
  endif()
endforeach()

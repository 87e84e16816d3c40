# Empties WORK, installs BUILD into it, and then moves that installation to PREFIX.
cmake_minimum_required(VERSION 3.25)

file(REMOVE_RECURSE ${WORK})
unset(ENV{DESTDIR})
execute_process(COMMAND ${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/installed
                OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${WORK}/installed ${PREFIX})

file(GLOB_RECURSE package_files ${PREFIX}/*.cmake)
if(NOT package_files)
  message(FATAL_ERROR "No CMake package was installed")
endif()
foreach(file IN LISTS package_files)
  file(READ ${file} text)
  # Only the start of a path counts: a source tree at /pten is not named by lib/cmake/pten.
  string(REGEX REPLACE "[\";: =(]/" "<root>/" text "${text}")
  foreach(tree ${SOURCE} ${BUILD})
    string(FIND "${text}" "<root>${tree}" position)
    if(position GREATER_EQUAL 0)
      message(SEND_ERROR "${file} refers to ${tree}")
    endif()
  endforeach()
endforeach()

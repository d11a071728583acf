# For find_package(ijon): the target ijon::ijon, which has the headers, and ijon_add_test.
#
#   ijon_add_test(NAME SOURCE... [LIBRARIES TARGET...] [EXAMPLES FOLDER] [SANITIZE LIST...])
#
# builds typed tests as the program NAME, adds it to CTest, and adds the target fuzz-NAME. FOLDER is
# examples/NAME in the present source folder unless it is given. Each LIST, such as
# address,undefined, gives the fuzzing a twin with those sanitizers.

# These two are for the source tree. An installation has its own in places.cmake.
get_filename_component(ijon_here "${CMAKE_CURRENT_LIST_FILE}" REALPATH)
get_filename_component(ijon_here "${ijon_here}" DIRECTORY)
set(ijon_headers "${ijon_here}/../../include")
set(ijon_fuzz "${ijon_here}/../wrapper/ijon-fuzz")
include("${ijon_here}/places.cmake" OPTIONAL)

if(NOT TARGET ijon::ijon)
  get_filename_component(ijon_headers "${ijon_headers}" ABSOLUTE)
  add_library(ijon::ijon INTERFACE IMPORTED GLOBAL)
  set_target_properties(ijon::ijon PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${ijon_headers}")
  add_executable(ijon::fuzz IMPORTED GLOBAL)
  set_target_properties(ijon::fuzz PROPERTIES IMPORTED_LOCATION "${ijon_fuzz}")
endif()
unset(ijon_here)
unset(ijon_headers)
unset(ijon_fuzz)

function(ijon_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" EXAMPLES "LIBRARIES;SANITIZE")
  list(TRANSFORM given_SANITIZE PREPEND --sanitize=)
  if(NOT given_EXAMPLES)
    set(given_EXAMPLES "examples/${name}")
  endif()
  get_filename_component(examples "${given_EXAMPLES}" ABSOLUTE)

  add_executable(${name} ${given_UNPARSED_ARGUMENTS})
  target_compile_features(${name} PRIVATE cxx_std_17)
  target_link_libraries(${name} PRIVATE ijon::ijon ${given_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name} "--examples=${examples}")
  add_custom_target(fuzz-${name}
    COMMAND ijon::fuzz --target ${name} --config=$<CONFIG> ${given_SANITIZE}
      $<TARGET_FILE:${name}> "${examples}"
    USES_TERMINAL VERBATIM)
endfunction()

# Most of a source's compile time goes on the libraries' headers, so neighbouring sources are compiled
# together as one unit. A source with uncommitted changes is compiled alone, so that editing it
# again rebuilds nothing else.

set(JOINERY_UNIT_SOURCES 14 CACHE STRING "The most sources to compile as one unit")

find_package(Git QUIET)
if(GIT_FOUND)
  execute_process(COMMAND ${GIT_EXECUTABLE} diff --name-only --relative HEAD -- *.cpp
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE edited_sources ERROR_QUIET
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(REPLACE "\n" ";" edited_sources "${edited_sources}")
  list(TRANSFORM edited_sources PREPEND ${PROJECT_SOURCE_DIR}/)
  list(LENGTH edited_sources edited_count)
  if(edited_count GREATER JOINERY_UNIT_SOURCES)  # A sweeping change is built faster in units.
    set(edited_sources "")
  endif()
endif()

# joinery_compile_in_units(TARGET SOURCE...) divides the sources into units of about equal length.
function(joinery_compile_in_units target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  list(LENGTH ARGN count)
  math(EXPR units "(${count} + ${JOINERY_UNIT_SOURCES} - 1) / ${JOINERY_UNIT_SOURCES}")
  set(index 0)
  foreach(source IN LISTS ARGN)
    math(EXPR unit "${index} * ${units} / ${count}")
    math(EXPR index "${index} + 1")
    if(NOT source IN_LIST edited_sources)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
    endif()
  endforeach()
endfunction()

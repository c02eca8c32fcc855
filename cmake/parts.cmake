# joinery_part(NAME [USES part...]) makes the library joinery::NAME of this folder's sources.
#
# Its headers are included as "NAME/header.hpp", through an include folder that holds a link to this
# folder alone. So a part that includes one that it does not use fails to compile.
function(joinery_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" USES)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(joinery_${name} STATIC ${sources})
  add_library(joinery::${name} ALIAS joinery_${name})
  set_target_properties(joinery_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT JOINERY_INSTALL)
    set_target_properties(joinery_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  if(PROJECT_IS_TOP_LEVEL AND JOINERY_UNITY)
    joinery_compile_in_units(joinery_${name} ${sources})
  endif()
  target_compile_features(joinery_${name} PUBLIC cxx_std_20)
  target_compile_options(joinery_${name} PRIVATE -fno-semantic-interposition)

  set(view ${CMAKE_CURRENT_BINARY_DIR}/include)
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${name} SYMBOLIC)
  target_include_directories(joinery_${name} PUBLIC $<BUILD_INTERFACE:${view}>)

  list(TRANSFORM part_USES PREPEND joinery::)
  target_link_libraries(joinery_${name} PUBLIC ${part_USES})
endfunction()

# joinery_embed(NAME FILE...) gives the part NAME a function `joinery::NAME::embedded(path)` that
# returns the bytes of those files. Paths are from the project's root.
function(joinery_embed name)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE inputs)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DPART=${name} "-DFILES=${ARGN}" -DOUTPUT=${output} -P ${script}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    DEPENDS ${inputs} ${script}
    VERBATIM)
  target_sources(joinery_${name} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()

# For the build of the released commit: one unit for each part, which takes a quarter of the time.
function(compile_in_units)
  foreach(part check cases report keyspace commands replication storage server admin cli)
    set_target_properties(joinery_${part} PROPERTIES UNITY_BUILD ON)
  endforeach()
endfunction()
cmake_language(DEFER CALL compile_in_units)

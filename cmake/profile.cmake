# Profile-guided optimisation of the parts that run commands. scripts/build-with-profile.sh has the
# steps. The libraries that are installed are not among these parts, and are compiled as usual.

if(JOINERY_PROFILE STREQUAL generate)
  set(profile_flags -fprofile-generate)
else()
  # Code that the training run never reached is optimised as it would be with no profile.
  set(profile_flags -fprofile-use -fprofile-correction -fprofile-partial-training
                    -Wno-missing-profile -flto=auto)
endif()
foreach(part keyspace commands replication engine server sharding)
  target_compile_options(joinery_${part} PRIVATE ${profile_flags})
  target_link_options(joinery_${part} INTERFACE ${profile_flags})
endforeach()

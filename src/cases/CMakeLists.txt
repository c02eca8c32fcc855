find_package(OpenSSL REQUIRED)

joinery_part(cases USES check)
target_link_libraries(joinery_cases PRIVATE OpenSSL::Crypto)

# A case's page shows these very files, as they were when the program was compiled.
joinery_embed(cases
  cases/FA-74891.json
  cases/FA-75101.json
  include/joinery/epoch.hpp
  include/joinery/epoch_counter.hpp
  include/joinery/g_counter.hpp
  include/joinery/lamport_clock.hpp
  include/joinery/lww_register.hpp
  src/cases/stages/counter.hpp
  src/cases/stages/counter_attempt.hpp
  src/cases/stages/counter_failure.hpp
  src/cases/stages/register.hpp
  src/cases/stages/register_attempt.hpp
  src/cases/stages/register_failure.hpp)

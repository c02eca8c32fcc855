#include "cli/commands.hpp"

#include <exception>
#include <iostream>

// jemalloc reads this. Its thread gives freed memory back while the server is idle.
extern "C" {
const char* malloc_conf = "background_thread:true,narenas:2,dirty_decay_ms:1000";  // NOLINT
}

int main(int argc, char** argv) {
  using joinery::cli::Exit;
  try {
    const Exit status = joinery::cli::dispatch(argc, argv);
    if (std::cout.flush()) return static_cast<int>(status);
    std::cerr << "joinery: cannot write the result to stdout\n";
  } catch (const std::exception& error) {
    std::cerr << "joinery: " << error.what() << '\n';
  }
  return static_cast<int>(Exit::bad_input);
}

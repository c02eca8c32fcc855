#include "cli/commands.hpp"

#include <exception>
#include <iostream>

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

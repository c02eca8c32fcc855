#pragma once

#include <cstddef>
#include <future>
#include <vector>

namespace joinery::checker {

/// Calls `work(job)` for each job at once, waits for all of them, and passes on an exception.
template <class Work>
void in_parallel(std::size_t jobs, const Work& work) {
  std::vector<std::future<void>> others;
  for (std::size_t job = 1; job < jobs; ++job) {
    others.push_back(std::async(std::launch::async, std::cref(work), job));
  }
  work(std::size_t{0});
  for (std::future<void>& other : others) other.get();
}

}  // namespace joinery::checker

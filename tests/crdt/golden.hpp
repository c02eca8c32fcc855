#pragma once

#include "crdt/samples.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <iterator>

namespace joinery {

template <class State>
std::string refusal(std::string_view bytes, std::size_t limit = kDefaultDecodeLimit) {
  try {
    (void)decode<State>(bytes, limit);
    return "accepted";
  } catch (const DecodeError& error) {
    return error.what();
  }
}

template <class State>
State sample_state(unsigned events = 60) {
  std::vector<unsigned> history;
  for (unsigned i = 1; i <= events; ++i) history.push_back(i * 2'654'435'761U);
  const samples::Cluster<State> cluster(history);
  return samples::joined(cluster.states[0], cluster.states[2]);
}

// Golden files are never rewritten: they stand for what users have stored. To add one for a new
// type or version, run the test once with JOINERY_ADD_GOLDEN=1.
inline std::string golden(const std::string& name, const std::string& if_new) {
  const std::string path = TESTS_DIR "/crdt/golden/v1-" + name;
  if (std::getenv("JOINERY_ADD_GOLDEN") != nullptr && !std::ifstream(path)) {
    std::ofstream(path, std::ios::binary) << if_new;
  }
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

template <class State>
void expect_golden(const std::string& name, const State& state = sample_state<State>()) {
  SCOPED_TRACE(name);
  const std::string bytes = golden(name + ".bin", encode(state));
  EXPECT_NE(state, State());
  EXPECT_EQ(encode(state), bytes);
  EXPECT_EQ(decode<State>(bytes), state);
}

}  // namespace joinery

// Any bytes from a NATS server must give the same operations, and the same refusal, whole or a byte
// at a time.

#include "server/nats/nats_failure.hpp"
#include "server/nats/nats_protocol.hpp"

#include <cstdlib>
#include <vector>

namespace {

namespace nats = joinery::server::nats;

std::vector<std::string> read_in_pieces(std::string_view input, std::size_t piece) {
  std::vector<std::string> outcome;
  std::size_t used = 0;
  try {
    for (std::size_t at = 0; at < input.size(); at += piece) {
      // A copy of the exact size, so that reading past it is caught.
      const std::string_view unused = input.substr(used, at + piece - used);
      const std::vector<char> arrived(unused.begin(), unused.end());
      std::string_view rest(arrived.data(), arrived.size());
      while (const std::optional<nats::Operation> operation = nats::take_operation(rest)) {
        outcome.push_back(std::to_string(operation->index()));
        if (const auto* message = std::get_if<nats::Message>(&*operation)) {
          outcome.insert(outcome.end(), {message->subject, message->reply, message->data,
                                         message->status, message->stalled_on});
          // A member publishes to these, so they must not be able to end a word or a line.
          if ((message->reply + message->stalled_on).find_first_of(" \t\r\n") != std::string::npos)
            std::abort();
        }
      }
      used += arrived.size() - rest.size();
    }
  } catch (const joinery::server::NatsFailure& failure) {
    outcome.emplace_back(failure.what());
  }
  return outcome;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  if (read_in_pieces(input, size) != read_in_pieces(input, 1)) std::abort();
  return 0;
}

#include "storage/durable_mark.hpp"

#include <fcntl.h>

#include <array>
#include <tuple>

namespace joinery::storage {
namespace {

constexpr const char* kMarkFile = "durable";

// The position, and its complement.
using MarkWords = std::array<keyspace::Position, 2>;

}  // namespace

std::optional<keyspace::Position> DurableMark::read(const std::filesystem::path& store) {
  const Descriptor file(::open((store / kMarkFile).c_str(), O_RDONLY | O_CLOEXEC));
  MarkWords words{};
  const bool is_whole = file.number >= 0 &&
                        ::read(file.number, words.data(), sizeof(words)) == sizeof(words) &&
                        words[0] == ~words[1];
  return is_whole ? std::optional(words[0]) : std::nullopt;
}

DurableMark::DurableMark(const std::filesystem::path& store)
    : file_(::open((store / kMarkFile).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644)) {}

void DurableMark::write(keyspace::Position extent) const {
  const MarkWords words{extent, ~extent};
  std::ignore = ::pwrite(file_.number, words.data(), sizeof(words), 0);
}

void DurableMark::sync() const { ::fdatasync(file_.number); }

}  // namespace joinery::storage

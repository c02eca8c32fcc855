#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace joinery::rdb {

/// Writes RDB's numbers and strings.
struct Output {
  std::string bytes;

  void little_endian(std::uint64_t number, std::size_t size);
  void big_endian(std::uint64_t number, std::size_t size);
  void length(std::uint64_t number);

  /// As an integer, or compressed, where Redis would.
  void string(std::string_view text);
};

/// Builds the packed list in which Redis keeps a stream's entries.
class Listpack {
 public:
  /// It is read back as signed.
  void add(std::uint64_t number);
  void add(std::string_view text);
  [[nodiscard]] std::string finish() const;

 private:
  void end_entry(std::size_t began);

  Output entries_;
  std::size_t count_ = 0;
};

}  // namespace joinery::rdb

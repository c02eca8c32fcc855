#include "replication/hub/pieces.hpp"

#include <gtest/gtest.h>

namespace joinery::replication::hub {
namespace {

TEST(Pieces, APieceThatComesTwiceDoesNotStandInForAnother) {
  Reassembler reassembler;
  const auto add = [&](std::uint64_t offset, const char* bytes) {
    return reassembler.add(wire::bytes_of(PieceHead{1, 1, offset, 6}) + bytes, 0);
  };
  EXPECT_EQ(add(0, "ab"), std::nullopt);
  EXPECT_EQ(add(2, "cd"), std::nullopt);
  EXPECT_EQ(add(2, "cd"), std::nullopt);
  EXPECT_EQ(add(4, "ef"), "abcdef");
}

}  // namespace
}  // namespace joinery::replication::hub

#include <joinery/log.hpp>

#include "crdt/golden.hpp"

#include <joinery/text.hpp>

namespace joinery {
namespace {

using testing::HasSubstr;

// Of the text "abc", with where each record ends.
struct SampleLog {
  SampleLog() {
    Text text;
    for (const char* letter : {"a", "b", "c"}) {
      bytes += log_record(text.insert("w", text.size(), letter));
      ends.push_back(bytes.size());
    }
  }

  std::string bytes;
  std::vector<std::size_t> ends{0};
};

std::string log_refusal(std::string_view log) {
  try {
    return "read " + read_log<Text>(log).state.str();
  } catch (const DecodeError& error) {
    return error.what();
  }
}

TEST(Log, MatchesTheGoldenFile) {
  const SampleLog log;
  EXPECT_EQ(golden("text.log", log.bytes), log.bytes);
  EXPECT_EQ(log_refusal(log.bytes), "read abc");
}

TEST(Log, ReadsUpToATailThatIsCutOrZeroedAnywhere) {
  const SampleLog log;
  for (std::size_t size = 0; size <= log.bytes.size(); ++size) {
    const auto whole =
        static_cast<std::size_t>(std::ranges::upper_bound(log.ends, size) - log.ends.begin() - 1);
    for (const std::size_t zeros : {0U, 200U}) {
      const auto contents = read_log<Text>(log.bytes.substr(0, size) + std::string(zeros, '\0'));
      ASSERT_EQ(contents.state.str(), std::string("abc", whole));
      ASSERT_EQ(contents.size, log.ends[whole]);
    }
  }
}

TEST(Log, RefusesAnyFlippedBitUnlessToldToSkipIt) {
  const SampleLog log;
  for (std::size_t bit = 0; bit < log.bytes.size() * 8; ++bit) {
    std::string damaged = log.bytes;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << (bit % 8)));
    const auto record = static_cast<std::size_t>(std::ranges::upper_bound(log.ends, bit / 8) -
                                                 log.ends.begin() - 1);
    ASSERT_THAT(log_refusal(damaged),
                HasSubstr("damaged from byte " + std::to_string(log.ends[record]) + " "));
    auto rest = read_log<Text>(damaged, OnDamage::skip);
    ASSERT_EQ(rest.skipped, log.ends[record + 1] - log.ends[record]);
    rest.state.merge(read_log<Text>(log.bytes.substr(0, log.ends[record + 1])).state);
    ASSERT_EQ(rest.state.str(), "abc");
  }
}

TEST(Log, DoesNotTakeWholeRecordsAfterATornOneForItsTail) {
  const SampleLog log;
  const std::string torn = log_record(Text().insert("v", 0, std::string(1000, 'x'))).substr(0, 100);
  EXPECT_THAT(log_refusal(torn + log.bytes), HasSubstr("damaged from byte 0 to byte 100"));
  EXPECT_EQ(read_log<Text>(torn + log.bytes, OnDamage::skip).state.str(), "abc");
}

TEST(Log, RefusesWhatIsNotALogOfThatType) {
  EXPECT_THAT(log_refusal(encode(Text().insert("a", 0, "x"))), HasSubstr("not a log"));
  EXPECT_THAT(log_refusal(log_record(GCounter())), HasSubstr("another type"));
}

TEST(Log, ReadsManyBatchesOfRecords) {
  Text text;
  std::string log;
  for (int record = 0; record < 300; ++record)
    log += log_record(text.insert("a", text.size() / 2, std::string(1000, 'x')));
  EXPECT_EQ(read_log<Text>(log).state, text);
}

TEST(Log, HoldsStampedStatesToo) {
  LamportClock clock("a");
  LwwRegister<int> number;
  std::string log = log_record(number.set(clock, 1));
  log += log_record(number.set(clock, 2));
  EXPECT_EQ(read_log<LwwRegister<int>>(log).state, number);
}

}  // namespace
}  // namespace joinery

#include "crdt/golden.hpp"

#include <boost/crc.hpp>

#include <limits>

namespace {

struct Point {
  int x = 0;
  int y = 0;
  friend bool operator==(const Point&, const Point&) = default;
};

// A value that holds a state, which holds a value, and so on.
struct Nest {
  int depth = 0;
};

// A replicated state of a user's own.
struct Maximum {
  std::uint64_t value = 0;
  bool merge(const Maximum& other) {
    return std::exchange(value, std::max(value, other.value)) < other.value;
  }
};

enum class Colour : std::int8_t { none = -1, red = 3 };
enum class Grade : std::uint8_t { pass };

template <class T>
concept Lettered = std::same_as<T, Grade>;

}  // namespace

// As a program might have written for all its enums, before they had a Codec.
template <Lettered T>
struct joinery::Codec<T> {
  static std::string encode(T /*grade*/) { return "P"; }
  static T decode(std::string_view /*bytes*/) { return T::pass; }
};

template <>
struct joinery::Codec<Point> {
  static std::string encode(const Point& point) {
    return {static_cast<char>(point.x), static_cast<char>(point.y)};
  }
  static Point decode(std::string_view bytes) {
    if (bytes.size() != 2) throw DecodeError("a point is not two bytes");
    return {.x = bytes[0], .y = bytes[1]};
  }
};

template <>
struct joinery::Codec<Nest> {
  static std::string encode(const Nest& nest) {
    LamportClock clock("a");
    LwwRegister<Nest> inner;
    if (nest.depth > 0) inner.set(clock, {nest.depth - 1});
    return joinery::encode(inner);
  }
  static Nest decode(std::string_view bytes) {
    return {joinery::decode<LwwRegister<Nest>>(bytes).value().value_or(Nest{-1}).depth + 1};
  }
};

template <>
struct joinery::Codec<Maximum> {
  static std::string encode(const Maximum& state) {
    return Codec<std::uint64_t>::encode(state.value);
  }
  static Maximum decode(std::string_view bytes) { return {Codec<std::uint64_t>::decode(bytes)}; }
};

namespace joinery {
namespace {

using detail::Writer;
using testing::HasSubstr;

TEST(Encoding, MatchesTheGoldenFiles) {
  expect_golden<GCounter>("g-counter");
  expect_golden<PnCounter>("pn-counter");
  expect_golden<BoundedCounter>("bounded-counter");
  expect_golden<EpochCounter>("epoch-counter");
  expect_golden<LwwRegister<std::string>>("lww-register");
  expect_golden<LwwMap<std::string, int>>("lww-map");
  expect_golden<GSet<int>>("g-set");
  expect_golden<TwoPhaseSet<std::string>>("two-phase-set");
  expect_golden<OrSet<int>>("or-set");
  expect_golden<MvRegister<std::string>>("mv-register");
  expect_golden<EnableWinsFlag>("enable-wins-flag");
  expect_golden<DisableWinsFlag>("disable-wins-flag");
  expect_golden<samples::Tree>("or-map");
  expect_golden("summary", sample_state<OrSet<int>>().summary());
}

TEST(Encoding, RefusesEveryTruncationAndEveryFlippedBit) {
  const std::string bytes = encode(sample_state<samples::Tags>());
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    ASSERT_THAT(refusal<samples::Tags>(bytes.substr(0, size)), HasSubstr("truncated"));
  }
  for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
    std::string corrupt = bytes;
    corrupt[bit / 8] = static_cast<char>(corrupt[bit / 8] ^ (1 << (bit % 8)));
    ASSERT_THAT(refusal<samples::Tags>(corrupt), HasSubstr("corrupt"));
  }
}

TEST(Encoding, RefusesMoreBytesThanTheLimit) {
  const std::string bytes = encode(sample_state<GCounter>());
  EXPECT_EQ(refusal<GCounter>(bytes, bytes.size()), "accepted");
  EXPECT_THAT(refusal<GCounter>(bytes, bytes.size() - 1), HasSubstr("more than the limit"));
}

TEST(Encoding, RefusesAnotherType) {
  EXPECT_THAT(refusal<PnCounter>(encode(GCounter())), HasSubstr("another type than PnCounter"));
  EXPECT_THAT(
      refusal<samples::Tags>(encode(OrMap<std::string, MvRegister<int>>()["k"].set("a", 1))),
      HasSubstr("another type than OrSet"));
  EXPECT_THAT(refusal<GSet<std::uint8_t>>(encode(GSet<unsigned>().add(256))),
              HasSubstr("too large"));
}

TEST(Encoding, DoesNotRecordTheTypeOfTheElements) {
  EXPECT_EQ(decode<GSet<std::string>>(encode(GSet<unsigned>().add(7))).size(), 1U);
}

TEST(Encoding, RefusesALaterVersionByName) {
  using namespace std::literals;
  const auto version_2 = "\x08\x02\x12\x02\x12\x00\x1d\x07\x4b\x31\xa6"sv;
  EXPECT_THAT(refusal<GCounter>(version_2), HasSubstr("format version 2"));
}

TEST(Encoding, RefusesStatesNestedTooDeep) {
  std::string state = detail::write_state(GCounter());
  for (int depth = 0; depth < 2000; ++depth) {
    state = Writer().bytes(1, Writer().bytes(2, state).take()).take();
  }
  EXPECT_THAT(refusal<EpochCounter>(detail::seal(state)), HasSubstr("another type"));

  EXPECT_THAT(refusal<LwwRegister<Nest>>(Codec<Nest>::encode({64})), HasSubstr("64 deep"));
  EXPECT_EQ(Codec<Nest>::decode(Codec<Nest>::encode({63})).depth, 63);
}

TEST(Encoding, ACharIsTheSameWhetherOrNotItIsSigned) {
  EXPECT_EQ(Codec<char>::encode('1'), "1");
  EXPECT_EQ(Codec<char>::encode('\xff'), Codec<unsigned>::encode(255));
  EXPECT_EQ(Codec<char>::decode(Codec<unsigned>::encode(255)), '\xff');
}

std::string forged_set(const std::vector<std::uint64_t>& runs,
                       const std::vector<std::uint64_t>& dots) {
  const std::string replica = Writer().bytes(1, "a").numbers(2, runs).take();
  Writer writes;
  writes.numbers(1, dots);
  for (std::size_t i = 0; i < dots.size() / 2; ++i) writes.bytes(2, "value");
  Writer dotted;
  dotted.bytes(1, Writer().bytes(1, replica).take());
  dotted.bytes(2, Writer().bytes(1, writes.take()).take());
  return detail::seal(Writer().bytes(9, dotted.take()).take());
}

TEST(Encoding, RefusesAStateThatNoReplicaCouldHold) {
  using Set = OrSet<std::string>;
  EXPECT_EQ(refusal<Set>(forged_set({0, 2}, {0, 1, 0, 1})), "accepted");
  EXPECT_EQ(refusal<Set>(forged_set({0, 2}, {0, 3})), "a dot is not in the context");
  EXPECT_EQ(refusal<Set>(forged_set({0, 2}, {0, 0})), "a dot is not in the context");
  EXPECT_EQ(refusal<Set>(forged_set({0, 2}, {0, 1, 0, 0})), "a dot is repeated");
  EXPECT_THAT(refusal<Set>(forged_set({0, 2}, {1, 1})), HasSubstr("not listed"));
  EXPECT_THAT(refusal<Set>(forged_set({1, ~0ULL}, {})), HasSubstr("past 2^64"));
}

TEST(Encoding, AContextOfEveryDotMergesAtOnceAndRefusesAnotherUpdate) {
  auto set = OrSet<std::string>().add("a", "x");
  EXPECT_TRUE(set.merge(decode<OrSet<std::string>>(forged_set({0, ~0ULL}, {}))));
  EXPECT_TRUE(set.empty());
  const OrSet<std::string> before = set;
  EXPECT_THROW(set.add("a", "y"), std::overflow_error);
  EXPECT_EQ(set, before);
}

TEST(Codec, TakesAUsersOwnValueAndState) {
  const auto point = MvRegister<Point>().set("a", {.x = 3, .y = 4});
  EXPECT_EQ(decode<MvRegister<Point>>(encode(point)), point);

  Epoch<Maximum> record;
  record.update([](Maximum& state) { return state = {9}; });
  EXPECT_EQ(decode<Epoch<Maximum>>(encode(record)).state().value, 9);
}

TEST(Codec, FloatsAndEnumsHaveOneUnlessTheUserGivesOne) {
  LamportClock clock("a");
  const auto weights = LwwMap<Colour, float>().put(clock, Colour::none, 0.1F);
  EXPECT_EQ(*(decode<LwwMap<Colour, float>>(encode(weights)).find(Colour::none)), 0.1F);
  EXPECT_EQ(Codec<float>::encode(-0.0F), std::string(4, '\0'));
  EXPECT_THROW(Codec<float>::decode(Codec<double>::encode(1)), DecodeError);
  EXPECT_EQ(Codec<Colour>::encode(Colour::red), Codec<int>::encode(3));
  EXPECT_THROW(Codec<Colour>::decode(Codec<int>::encode(200)), DecodeError);
  EXPECT_EQ(Codec<Grade>::encode(Grade::pass), "P");
}

TEST(Encoding, TheChecksumIsCrc32AtEveryLength) {
  for (std::string bytes; bytes.size() < 40; bytes += static_cast<char>(bytes.size() * 77)) {
    boost::crc_32_type expected;
    expected.process_bytes(bytes.data(), bytes.size());
    EXPECT_EQ(detail::checksum(bytes), expected.checksum());
  }
}

TEST(Codec, NumbersComeBackWhole) {
  using Limits = std::numeric_limits<std::int64_t>;
  for (const std::int64_t number : {Limits::min(), std::int64_t{-1}, Limits::max()}) {
    EXPECT_EQ(Codec<std::int64_t>::decode(Codec<std::int64_t>::encode(number)), number);
  }
  EXPECT_EQ(Codec<int>::encode(-2), "\x03");
  EXPECT_EQ(Codec<double>::decode(Codec<double>::encode(0.1)), 0.1);
  EXPECT_EQ(Codec<double>::encode(-0.0), Codec<double>::encode(0.0));
  EXPECT_THROW(Codec<bool>::decode("\x02"), DecodeError);
}

}  // namespace
}  // namespace joinery

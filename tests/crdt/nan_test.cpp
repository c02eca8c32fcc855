#include <joinery/encoding.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <limits>

namespace joinery {
namespace {

// Its hash leaves the sensor out.
struct Reading {
  double level = 0;
  char sensor = 0;

  friend bool operator==(const Reading&, const Reading&) = default;
};

}  // namespace

template <>
struct Codec<Reading> {
  static std::string encode(const Reading& reading) {
    return Codec<double>::encode(reading.level) + reading.sensor;
  }
  static Reading decode(std::string_view bytes) {
    return {.level = Codec<double>::decode(bytes.substr(0, 8)), .sensor = bytes.at(8)};
  }
};

}  // namespace joinery

template <>
struct std::hash<joinery::Reading> {
  std::size_t operator()(const joinery::Reading& reading) const {
    return std::hash<double>()(reading.level);
  }
};

namespace joinery {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

std::string bytes_of(double number) { return Codec<double>::encode(number); }

// Element types are not recorded, so a state of strings can stand for one that was stored with NaN.
template <class State>
State stored_as(const auto& state_of_strings) {
  return decode<State>(encode(state_of_strings));
}

template <class State>
void expect_refused(State& state, const std::function<void()>& update) {
  const std::string before = encode(state);
  EXPECT_THAT(update, testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr("NaN")));
  EXPECT_EQ(encode(state), before);
}

// Returns the two merged.
template <class State>
State expect_lawful_merge(const State& a, const State& b, auto&... clock) {
  State ab = a;
  State ba = b;
  EXPECT_TRUE(ab.merge(b, clock...));
  EXPECT_TRUE(ba.merge(a, clock...));
  const std::string bytes = encode(ab);
  EXPECT_FALSE(ab.merge(a, clock...) || ab.merge(b, clock...) || ab.merge(ba, clock...) ||
               ab.merge(ab, clock...));
  EXPECT_TRUE(encode(ab) == bytes && encode(ba) == bytes);
  EXPECT_TRUE(ab == ba && ab == decode<State>(bytes) && ab != a && ab != b);
  return ab;
}

TEST(Nan, IsRefusedAsAnElement) {
  GSet<double> grows;
  TwoPhaseSet<double> two_phase;
  OrSet<double> observed;
  GSet<Reading> readings;
  expect_refused(grows, [&] { grows.add(kNan); });
  expect_refused(two_phase, [&] { two_phase.add(kNan); });
  expect_refused(two_phase, [&] { two_phase.remove(kNan); });
  expect_refused(observed, [&] { observed.add("a", kNan); });
  expect_refused(observed, [&] { observed.remove(kNan); });
  expect_refused(readings, [&] { readings.add({.level = kNan}); });
}

TEST(Nan, IsRefusedAsAKeyOrAValueThatIsCompared) {
  OrMap<double, MvRegister<double>> map;
  map[1.0].set("a", 5);
  expect_refused(map, [&] { map[kNan].set("a", 6); });
  expect_refused(map, [&] { map[kNan].clear(); });
  expect_refused(map, [&] { map.remove(kNan); });
  expect_refused(map, [&] { map[1.0].set("a", kNan); });
  EXPECT_FALSE(map.contains(kNan));
  EXPECT_TRUE(map[kNan].values().empty());

  LamportClock clock("a");
  LwwMap<double, double> latest;
  latest.put(clock, 1.0, 5);
  expect_refused(latest, [&] { latest.put(clock, kNan, 6); });
  expect_refused(latest, [&] { latest.remove(clock, kNan); });
  EXPECT_EQ(latest.find(kNan), nullptr);
}

TEST(Nan, IsALastWriterWinsValueLikeAnyOther) {
  LamportClock clock("a");
  LwwMap<double, double> latest;
  EXPECT_FALSE(latest.merge(latest.put(clock, 1.0, kNan), clock));
  EXPECT_TRUE(std::isnan(*latest.find(1.0)));
}

TEST(Nan, StoredInASetMergesOnce) {
  GSet<std::string> a;
  GSet<std::string> b;
  for (const double number : {kNan, 1.0}) a.add(bytes_of(number));
  for (const double number : {kNan, -kNan}) b.add(bytes_of(number));
  EXPECT_EQ(encode(stored_as<GSet<double>>(b)), encode(b));
  EXPECT_EQ(expect_lawful_merge(stored_as<GSet<double>>(a), stored_as<GSet<double>>(b)).size(), 3);

  TwoPhaseSet<std::string> c;
  c.add(bytes_of(kNan));
  c.add(bytes_of(1.0));
  TwoPhaseSet<double> d;
  d.add(1.0);
  d.remove(1.0);
  EXPECT_EQ(expect_lawful_merge(stored_as<TwoPhaseSet<double>>(c), d).size(), 1);
}

TEST(Nan, StoredTwiceInASetIsOneElement) {
  using detail::Writer;
  const std::string twice = Writer().bytes(1, bytes_of(kNan)).bytes(1, bytes_of(kNan)).take();
  EXPECT_EQ(decode<GSet<double>>(detail::seal(Writer().bytes(5, twice).take())).size(), 1);
}

TEST(Nan, DoesNotHideWhatElseStoredElementsHold) {
  GSet<std::string> a;
  GSet<std::string> b;
  a.add(bytes_of(kNan) + 'x');
  b.add(bytes_of(kNan) + 'y');
  EXPECT_EQ(expect_lawful_merge(stored_as<GSet<Reading>>(a), stored_as<GSet<Reading>>(b)).size(),
            2);
}

TEST(Nan, StoredInAnOrSetIsListedUntilItIsCleared) {
  OrSet<std::string> a;
  a.add("a", bytes_of(kNan));
  a.add("a", bytes_of(1.0));
  OrSet<double> b;
  b.add("b", 1.0);
  OrSet<double> merged = expect_lawful_merge(stored_as<OrSet<double>>(a), b);
  EXPECT_EQ(merged.size(), 2);
  EXPECT_EQ(std::distance(merged.begin(), merged.end()), 2);
  merged.clear();
  EXPECT_TRUE(merged.empty());
}

TEST(Nan, StoredAsAKeyOverwritesNoOtherKey) {
  using Map = OrMap<double, MvRegister<double>>;
  OrMap<std::string, MvRegister<double>> a;
  a[bytes_of(kNan)].set("a", 1);
  a[bytes_of(-kNan)].set("a", 2);
  Map b;
  b[1.0].set("b", 3);
  const Map merged = expect_lawful_merge(stored_as<Map>(a), b);
  EXPECT_EQ(merged.size(), 3);
  EXPECT_THAT(merged[1.0].values(), testing::ElementsAre(3));
  EXPECT_THAT(merged[kNan].values(), testing::ElementsAre(1));

  LamportClock clock("a");
  LwwMap<double, double> c;
  c.put(clock, 1.0, 3);
  LwwMap<std::string, double> d;
  d.put(clock, bytes_of(kNan), 4);
  const auto latest = expect_lawful_merge(c, stored_as<LwwMap<double, double>>(d), clock);
  EXPECT_EQ(*latest.find(1.0), 3);
  EXPECT_EQ(*latest.find(kNan), 4);
}

}  // namespace
}  // namespace joinery

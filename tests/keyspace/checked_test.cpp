// The checker, on the cell and on a whole key.

#include "keyspace/digest.hpp"
#include "keyspace/snapshot.hpp"

#include <joinery/check.hpp>

#include <gtest/gtest.h>

namespace joinery::keyspace {
namespace {

// A replica of one key. Its updates are named for Redis's commands.
class KeyReplica {
 public:
  explicit KeyReplica(std::string name) : name_(std::move(name)) { restart(); }

  std::string update(const Json& update) {
    const std::string verb = update[0];
    keyspace_->set_time(0);
    Key key = keyspace_->key(0, "k");
    const auto is = [&](Kind kind) { return key.kind().value_or(kind) == kind; };
    if (verb == "set") key.set(update[1].dump());
    if (verb == "del") key.erase();
    if (verb == "reset") key.reset();
    if (verb == "inc" && is(Kind::string)) key.add({}, {.whole = update[1].get<int>()});
    if (verb == "hincr" && is(Kind::hash)) key.add({Kind::hash, "f"}, {.whole = 1});
    if (verb == "hdel" && is(Kind::hash)) key.remove({Kind::hash, "f"});
    if (verb == "sadd" && is(Kind::set)) key.put({Kind::set, "m"}, "");
    if (verb == "expire" && key.exists()) key.set_deadline(kDeadline);
    if (verb == "persist" && key.exists()) key.set_deadline(std::nullopt);
    if (verb == "hset after the deadline") write_late();
    return keyspace_->batch().take();
  }

  void deliver(const std::string& deltas) { keyspace_->merge(deltas); }
  void merge(const KeyReplica& other) { deliver(other.cells()); }

  void restart() {
    const std::string saved = keyspace_ ? cells() : DeltaWriter().take();
    const std::uint64_t clock = keyspace_ ? keyspace_->clock().time() : 0;
    keyspace_ = std::make_unique<Keyspace>(name_);
    keyspace_->clock().observe({.time = clock});
    deliver(saved);
  }

  /// Before the deadline and after it.
  [[nodiscard]] Json read() const { return {digest_at(0), digest_at(kLate)}; }

  [[nodiscard]] Json state() const {
    return {std::to_string(checksum(cells())), keyspace_->clock().time()};
  }

 protected:
  static constexpr Milliseconds kDeadline = 1;
  static constexpr Nanoseconds kLate = 5'000'000;

  std::unique_ptr<Keyspace> keyspace_;

 private:
  void write_late() {
    keyspace_->set_time(kLate);
    Key key = keyspace_->key(0, "k");
    if (key.kind().value_or(Kind::hash) == Kind::hash) key.put({Kind::hash, "f"}, "7");
  }

  [[nodiscard]] std::string cells() const {
    return Snapshot(*keyspace_, SIZE_MAX).next_chunk().value_or(DeltaWriter().take());
  }

  [[nodiscard]] std::string digest_at(Nanoseconds time) const {
    keyspace_->set_time(time);
    return std::to_string(static_cast<std::uint64_t>(digest(*keyspace_)));
  }

  std::string name_;
};

struct CellAsRegister : KeyReplica {
  using KeyReplica::KeyReplica;
  [[nodiscard]] Json read() const {
    const Key key = keyspace_->key(0, "k");
    return key.exists() ? Json::parse(key.text().view()) : Json();
  }
};

struct CellAsCounter : CellAsRegister {
  using CellAsRegister::CellAsRegister;
  [[nodiscard]] Json read() const {
    const Json value = CellAsRegister::read();
    return value.is_null() ? Json(0) : value;
  }
};

const std::vector kEveryDelivery{Delivery::state, Delivery::any, Delivery::causal};

TEST(Checked, ACellIsALastWriterWinsRegister) {
  EXPECT_TRUE(check<CellAsRegister>({.like = "lww-register",
                                     .depth = 4,
                                     .runs = 20,
                                     .delivery = kEveryDelivery,
                                     .restarts = true}));
}

TEST(Checked, ACellIsAnEpochCounter) {
  EXPECT_TRUE(check<CellAsCounter>({.like = "epoch-counter",
                                    .depth = 4,
                                    .runs = 20,
                                    .delivery = kEveryDelivery,
                                    .restarts = true}));
}

TEST(Checked, ACellConvergesUnderOverwritesAndIncrements) {
  EXPECT_TRUE(
      check<KeyReplica>({.ops = R"([["set", 10], ["set", "text"], ["inc", 1], ["del"], ["reset"]])",
                         .depth = 4,
                         .runs = 50,
                         .delivery = {Delivery::state, Delivery::any}}));
}

TEST(Checked, AKeyConvergesUnderExpiryAndTypeConflicts) {
  EXPECT_TRUE(check<KeyReplica>(
      {.ops = R"([["set", 10], ["inc", 1], ["del"], ["reset"], ["hincr"], ["hdel"],
                                            ["sadd"], ["expire"], ["persist"], ["hset after the deadline"]])",
       .replicas = 2,
       .depth = 4,
       .runs = 200,
       .delivery = {Delivery::state, Delivery::any},
       .restarts = true}));
}

}  // namespace
}  // namespace joinery::keyspace

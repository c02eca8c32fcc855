#include "check/search/random_histories.hpp"

#include "check/patterns.hpp"
#include "check/wall_clock.hpp"

#include <algorithm>
#include <bit>
#include <random>

namespace joinery::checker {
namespace {

class RandomHistory {
 public:
  RandomHistory(const Rules& rules, std::uint64_t seed, std::size_t longest)
      : rules_(&rules), random_(seed), longest_(longest), writers_(rules.setting.replicas.size()) {
    const std::size_t everyone = writers_.size();
    replicas_ = everyone > 2 && one_in(3) ? 2 + below(everyone - 1) : everyone;
    syncs_only_news_ = replicas_ > 1 && !one_in(3);
    takes_turns_ = one_in(2);
    senders_move_on_ = one_in(2);
    updates_ = some_updates(takes_turns_ ? 1 : 3);
    const std::size_t spread = below(longest - kShortest + 1) + 1;
    length_ = kShortest + below(spread);
    updates_in_ten_ = 3 + below(4);
    if (rules.document() == nullptr) return;
    aim_ = static_cast<Aim>(below(4));
    enough_places_ = one_in(2) ? 3 + below(3) : SIZE_MAX;
  }

  std::optional<Event> operator()(const Trace& trace) {
    const std::size_t made = trace.events().size();
    if (made >= length_) return made < longest_ ? settling(trace.knowledge()) : std::nullopt;
    // The last quarter only spreads what there is, so that replicas end up having seen the same.
    const bool is_update = made < length_ * 3 / 4 && below(10) < updates_in_ten_;
    std::optional<Event> event = is_update ? some_update(trace) : some_message(trace.knowledge());
    if (!event) event = is_update ? some_message(trace.knowledge()) : some_update(trace);
    return event;
  }

 private:
  static constexpr std::size_t kShortest = 8;

  // Where a writer's updates of a document mostly go. The last two are typing backwards and
  // forwards.
  enum class Aim : std::uint8_t { anywhere, end, same_place, next_place };

  struct Writer {
    std::size_t turns = 0;
    std::size_t place = 0;
  };

  // The standard's distributions differ between libraries; its engines do not.
  std::size_t below(std::size_t bound) { return random_() % bound; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  std::uint16_t some_replica() { return static_cast<std::uint16_t>(below(replicas_)); }

  template <class Choices>
  const auto& one_of(const Choices& choices) {
    return choices.at(below(choices.size()));
  }

  // An update there makes what it has just sent stale.
  std::uint16_t last_sender(const History& history) {
    if (history.empty() || history.back().kind != Event::Kind::sync) return some_replica();
    return static_cast<std::uint16_t>(history.back().operand);
  }

  std::vector<std::uint32_t> some_updates(std::size_t most_copies) {
    const std::vector<Update>& all = rules_->setting.updates;
    const Update& favourite = one_of(all);
    const auto is_about_the_same = [&](const Update& update) {
      return update.arguments.empty() || favourite.arguments.empty() ||
             update.arguments.front() == favourite.arguments.front();
    };
    const std::size_t style = below(3);
    std::vector<std::uint32_t> chosen;
    for (std::uint32_t i = 0; i < all.size(); ++i) {
      const bool is_kept = style == 0 || (style == 1 ? is_about_the_same(all[i]) : !one_in(3));
      if (is_kept || &all[i] == &favourite) chosen.insert(chosen.end(), 1 + below(most_copies), i);
    }
    return chosen;
  }

  // In a document, the favourite updates may all be impossible. It then tries the others.
  std::optional<Event> some_update(const Trace& trace) {
    constexpr int kTries = 24;
    const std::uint16_t replica = senders_move_on_ ? last_sender(trace.events()) : some_replica();
    Writer& writer = writers_[replica];
    const NextUpdates next(rules_->setting, rules_->type, trace, replica);
    const std::size_t places = next.places().size();
    if (places > 0 && one_in(3)) {
      if (const std::optional<Event> event = some_rival(trace.knowledge(), replica, next))
        return event;
    }
    for (int tries = 0; tries < kTries; ++tries) {
      const std::size_t turn = takes_turns_ ? writer.turns++ : random_();
      const auto given =
          static_cast<std::uint32_t>(tries < kTries / 3 ? updates_[turn % updates_.size()]
                                                        : below(rules_->setting.updates.size()));
      if (places == 0) return next.one(given, {});
      const std::size_t place = some_place(writer, places);
      const std::optional<Event> event = next.one(given, {place, below(places)});
      if (!event) continue;
      const bool grows = rules_->setting.update(event->operand).fresh_used != 0;
      if (grows && places >= enough_places_ && tries < kTries / 2) continue;
      writer.place = place;
      return event;
    }
    return std::nullopt;
  }

  // An update at the places of one that the replica has not seen, or at the same two swapped.
  std::optional<Event> some_rival(const Knowledge& knowledge, std::uint16_t replica,
                                  const NextUpdates& next) {
    std::vector<const Update*> unseen;
    for (std::size_t index = 0; index < knowledge.writes.size(); ++index) {
      const Write& write = knowledge.writes[index];
      if (write.is_update() && !has_write(knowledge.seen[replica], index))
        unseen.push_back(&rules_->setting.update(write.update));
    }
    if (unseen.empty()) return std::nullopt;
    const std::vector<Value>& places = next.places();
    const auto place_of = [&](const Value& argument) {
      const auto found = std::ranges::find(places, argument);
      return found == places.end() ? below(places.size())
                                   : static_cast<std::size_t>(found - places.begin());
    };
    const Update& rival = *one_of(unseen);
    std::array at{place_of(rival.arguments.front()), place_of(rival.arguments.back())};
    if (one_in(2)) std::ranges::reverse(at);
    return next.one(one_of(updates_), at);
  }

  std::size_t some_place(const Writer& writer, std::size_t places) {
    if (aim_ == Aim::anywhere || one_in(4)) return below(places);
    if (aim_ == Aim::end) return places - 1;
    return std::min(writer.place + (aim_ == Aim::next_place ? 1 : 0), places - 1);
  }

  // Any other event, if one is possible.
  std::optional<Event> some_message(const Knowledge& knowledge) {
    if (rules_->restarts && one_in(5))
      return Event{.kind = Event::Kind::restart, .replica = some_replica()};
    if (rules_->skew && one_in(5)) {
      const std::uint16_t replica = some_replica();
      return clock_event(rules_->setting, replica, one_of(kOffsets));
    }
    return rules_->delivery == Delivery::state ? some_sync(knowledge) : some_delivery(knowledge);
  }

  // If the subject makes further deltas, the first two replicas go on until both have seen them
  // all.
  [[nodiscard]] std::optional<Event> settling(const Knowledge& knowledge) const {
    if (replicas_ < 2 || std::ranges::all_of(knowledge.writes, &Write::is_update))
      return std::nullopt;
    const WriteSet news = knowledge.seen[0] ^ knowledge.seen[1];
    if (news == 0) return std::nullopt;
    const auto oldest = static_cast<std::size_t>(std::countr_zero(news));
    const std::uint16_t target = has_write(knowledge.seen[0], oldest) ? 1 : 0;
    if (rules_->delivery == Delivery::state)
      return Event{.kind = Event::Kind::sync, .replica = target, .operand = 1U - target};
    return Event{
        .kind = Event::Kind::deliver, .replica = target, .operand = knowledge.writes[oldest].name};
  }

  std::optional<Event> some_sync(const Knowledge& knowledge) {
    for (int tries = 0; tries < 16; ++tries) {
      const std::uint16_t target = some_replica();
      const std::uint16_t source = some_replica();
      const bool is_news = (knowledge.seen[source] & ~knowledge.seen[target]) != 0;
      if (is_news || (!syncs_only_news_ && (source != target || one_in(4))))
        return Event{.kind = Event::Kind::sync, .replica = target, .operand = source};
    }
    return std::nullopt;
  }

  std::optional<Event> some_delivery(const Knowledge& knowledge) {
    const bool may_repeat = one_in(4);
    std::vector<Event> deliveries = rules_->deliveries(knowledge);
    std::erase_if(deliveries, [&](const Event& event) {
      return event.replica >= replicas_ ||
             (!may_repeat &&
              has_write(knowledge.seen[event.replica], knowledge.place_of(event.operand)));
    });
    if (deliveries.empty()) return std::nullopt;
    return one_of(deliveries);
  }

  const Rules* rules_;
  std::mt19937_64 random_;
  std::size_t longest_;
  std::vector<Writer> writers_;

  // Its character.
  std::size_t replicas_ = 0;  // How many take part.
  bool syncs_only_news_ = false;
  bool takes_turns_ = false;
  bool senders_move_on_ = false;
  std::vector<std::uint32_t> updates_;
  std::size_t length_ = 0;
  std::size_t updates_in_ten_ = 0;
  Aim aim_ = Aim::anywhere;
  std::size_t enough_places_ = SIZE_MAX;  // In a small document, updates collide more often.
};

}  // namespace

Panel::Source random_histories(const Search& search, std::uint64_t seed, std::uint64_t count,
                               std::size_t longest) {
  return [&rules = search.rules, &start = search.start, seeds = std::mt19937_64(seed), count,
          longest]() mutable -> std::optional<Trial> {
    if (count == 0) return std::nullopt;
    --count;
    return walk(start, RandomHistory(rules, seeds(), longest));
  };
}

}  // namespace joinery::checker

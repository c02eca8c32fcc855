#include "check/search/random_histories.hpp"

#include <algorithm>
#include <random>

namespace joinery::checker {
namespace {

class RandomHistories {
 public:
  RandomHistories(const Rules& rules, std::uint64_t seed, std::uint64_t count, std::size_t longest)
      : rules_(&rules), random_(seed), left_(count), longest_(longest) {}

  std::optional<Trial> operator()() {
    if (left_ == 0) return std::nullopt;
    --left_;
    const std::size_t everyone = rules_->setting.replicas.size();
    replicas_ = everyone > 2 && one_in(3) ? 2 + below(everyone - 1) : everyone;
    syncs_only_news_ = replicas_ > 1 && !one_in(3);
    const bool takes_turns = one_in(2);
    const bool senders_move_on = one_in(2);
    const std::vector<std::uint32_t> updates = some_updates(takes_turns ? 1 : 3);
    const std::size_t spread = below(longest_ - kShortest + 1) + 1;
    const std::size_t length = kShortest + below(spread);
    const std::size_t updates_in_ten = 3 + below(4);

    History history;
    Knowledge knowledge(everyone);
    std::vector<std::size_t> turns(everyone);
    while (history.size() < length) {
      // The last quarter only spreads what there is, so that replicas end up having seen the same.
      const bool is_update = history.size() < length * 3 / 4 && below(10) < updates_in_ten;
      const std::optional<Event> spreading = is_update ? std::nullopt : some_message(knowledge);
      if (spreading) {
        history.push_back(*spreading);
      } else {
        const std::uint16_t writer = senders_move_on ? last_sender(history) : some_replica();
        const std::size_t turn = takes_turns ? turns[writer]++ : random_();
        history.push_back({.replica = writer, .operand = updates[turn % updates.size()]});
      }
      knowledge.apply(history.back(), history.size() - 1);
    }
    return Trial{.events = std::move(history), .every_step = true};
  }

 private:
  static constexpr std::size_t kShortest = 8;

  // The standard's distributions differ between libraries; its engines do not.
  std::size_t below(std::size_t bound) { return random_() % bound; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  std::uint16_t some_replica() { return static_cast<std::uint16_t>(below(replicas_)); }

  template <class T>
  const T& one_of(const std::vector<T>& choices) {
    return choices[below(choices.size())];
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

  // A sync, delivery or restart, if one is possible.
  std::optional<Event> some_message(const Knowledge& knowledge) {
    if (rules_->restarts && one_in(5))
      return Event{.kind = Event::Kind::restart, .replica = some_replica()};
    return rules_->delivery == Delivery::state ? some_sync(knowledge) : some_delivery(knowledge);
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
    std::vector<Event> deliveries = rules_->moves(knowledge);
    std::erase_if(deliveries, [&](const Event& event) {
      if (event.kind != Event::Kind::deliver || event.replica >= replicas_) return true;
      const WriteSet write = only_write(knowledge.place_of(event.operand));
      return !may_repeat && (knowledge.seen[event.replica] & write) != 0;
    });
    if (deliveries.empty()) return std::nullopt;
    return one_of(deliveries);
  }

  const Rules* rules_;
  std::mt19937_64 random_;
  std::uint64_t left_;
  std::size_t longest_;
  std::size_t replicas_ = 0;  // How many take part in this history.
  bool syncs_only_news_ = false;
};

}  // namespace

Panel::Source random_histories(const Rules& rules, std::uint64_t seed, std::uint64_t count,
                               std::size_t longest) {
  return RandomHistories(rules, seed, count, longest);
}

}  // namespace joinery::checker

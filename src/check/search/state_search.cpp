#include "check/search/state_search.hpp"

#include "check/interrupt.hpp"
#include "check/search/independence.hpp"
#include "check/search/local_graph.hpp"
#include "check/search/parallel.hpp"
#include "check/search/visited_set.hpp"

#include <deque>

namespace joinery::checker {
namespace {

// Breadth first. Each level is taken in rounds, and a round in phases, so that the threads only
// ever share what none of them is changing, and the order of the states is that of a single thread.
class StateSearch {
 public:
  StateSearch(const Search& search, std::size_t max_bytes, bool is_timed)
      : visited_(search.rules.setting.replicas.size()),
        search_(search),
        width_(search.rules.setting.replicas.size()),
        max_bytes_(max_bytes),
        sync_moves_(search.rules.moves(Trace(width_))),
        graph_(search.rules, is_timed),
        shares_(search.panel.jobs()) {}

  Ending run(unsigned depth) {
    origin_ = graph_.start(search_.panel.answer({}, Extra::states));
    visited_.insert(origin_, VisitedSet::hash(origin_));
    next_.assign(origin_.begin(), origin_.end());
    trail_.emplace_back();
    const std::size_t round = std::max<std::size_t>(kStepsPerRound / sync_moves_.size(), 1);

    for (unsigned length = 1; length <= depth; ++length) {
      level_ = std::exchange(next_, {});
      const std::size_t size = level_.size() / width_;
      level_start_ = trail_.size() - size;
      keeps_states_ = length < depth;  // The last level is judged, but nothing follows from it.
      for (std::size_t first = 0; first < size; first += round) {
        stop_if_interrupted();
        if (Clock::now() > search_.deadline) return {.limit = Limit::time};
        if (bytes() > max_bytes_) return {.limit = Limit::memory};
        // Near the bound, make this the last level, and leave room to finish it.
        if (bytes() > max_bytes_ / 4 * 3) stop_keeping_states();
        Ending ending = take_round(first, std::min(round, size - first));
        if (ending.failure || ending.limit != Limit::none) return ending;
      }
      search_.progress.finish_depth(length);
      if (!keeps_states_ && length < depth) return {.limit = Limit::memory};
    }
    return {};
  }

 private:
  static constexpr std::size_t kStepsPerRound = 60'000;

  using System = std::span<const Id>;
  using SystemBuffer = std::array<Id, kMaxCheckedReplicas>;

  // An event from a state of the current level.
  struct Step {
    Id parent = 0;  // Its place in the level.
    Id node = 0;    // Of the replica that the event changes.
    Event event;
    std::uint64_t hash = 0;
  };

  // One thread's part of a round.
  struct alignas(64) Share {
    std::vector<Step> steps;
    std::vector<Id> unknown;  // The steps whose node has yet to be worked out.
    std::optional<Step> failing;
    std::vector<std::vector<Id>> by_inserter;  // The steps whose shard each thread has.
  };

  // How a state was first reached.
  struct Link {
    Id parent = 0;  // Its place in the trail.
    Event event;
  };

  Ending take_round(std::size_t first, std::size_t count) {
    const std::size_t jobs = shares_.size();
    in_parallel(jobs, [&](std::size_t job) {
      expand(shares_[job], first + (count * job / jobs), first + (count * (job + 1) / jobs));
    });
    if (Ending ending = ask_the_subject(); ending.failure || ending.limit != Limit::none)
      return ending;
    for (Share& share : shares_) {
      for (const Id index : share.unknown) {
        Step& step = share.steps[index];
        step.node = graph_.result(system(step.parent), step.event);
      }
    }
    graph_.judge_new_nodes(jobs);
    in_parallel(jobs, [&](std::size_t job) { judge(shares_[job]); });
    for (const Share& share : shares_) {
      if (share.failing) return {.failure = failure_at(*share.failing)};
    }
    if (keeps_states_) keep_new_states();
    search_.progress.states += count;
    return {};
  }

  [[nodiscard]] System system(std::size_t place) const {
    return System(level_).subspan(place * width_, width_);
  }

  System after(const Step& step, SystemBuffer& buffer) const {
    const System before = system(step.parent);
    for (std::size_t i = 0; i < width_; ++i)
      buffer[i] = i == step.event.replica ? step.node : before[i];
    return System(buffer).first(width_);
  }

  void expand(Share& share, std::size_t first, std::size_t last) const {
    share.steps.clear();
    share.unknown.clear();
    std::vector<Event> moves = sync_moves_;
    const bool moves_vary =
        search_.rules.delivery != Delivery::state || search_.rules.has_patterns();
    for (auto parent = static_cast<Id>(first); parent < last; ++parent) {
      const System before = system(parent);
      if (moves_vary) {
        std::vector<Id> views;
        for (const Id node : before) views.push_back(graph_.node(node).view);
        moves = search_.rules.moves(Trace(graph_.views().knowledge(views)));
      }
      for (const Event& event : moves) {
        const Id node = graph_.known_result(before, event);
        if (node == before[event.replica]) continue;
        if (node == LocalGraph::kUnknown)
          share.unknown.push_back(static_cast<Id>(share.steps.size()));
        share.steps.push_back({.parent = parent, .node = node, .event = event});
      }
    }
  }

  Ending ask_the_subject() {
    std::vector<const Step*> asked;
    for (const Share& share : shares_) {
      for (const Id index : share.unknown) {
        const Step& step = share.steps[index];
        if (graph_.claim_question(system(step.parent), step.event)) asked.push_back(&step);
      }
    }
    if (asked.empty()) return {};

    std::vector<Answer> answers(asked.size());
    const auto source = [&, next = std::size_t{0}]() mutable -> std::optional<Trial> {
      if (next == asked.size()) return std::nullopt;
      return Trial{.trace = trace_to(*asked[next++])};
    };
    const auto fails = [](const Answer& answer) {
      return answer.kind == Answer::Kind::error || !answer.violation.empty();
    };
    const auto hear = [&](const Panel::Heard& heard) {
      search_.progress.count(heard);
      return !fails(answers[heard.trial] = std::move(heard.answer));
    };
    const bool in_time = search_.panel.run(source, Extra::states, hear, search_.deadline);
    for (std::size_t i = 0; i < asked.size(); ++i) {
      if (fails(answers[i]))
        return {.failure = search_.rules.judge(trace_to(*asked[i]), answers[i])};
    }
    if (!in_time) return {.limit = Limit::time};
    for (std::size_t i = 0; i < asked.size(); ++i) {
      graph_.learn(system(asked[i]->parent), asked[i]->event, answers[i]);
    }
    return {};
  }

  void judge(Share& share) const {
    share.by_inserter.resize(shares_.size());
    for (std::vector<Id>& steps : share.by_inserter) steps.clear();
    SystemBuffer buffer{};
    for (Id index = 0; index < share.steps.size(); ++index) {
      Step& step = share.steps[index];
      if (step.node == LocalGraph::kUnsupported) continue;
      if (breaks_a_property(step)) {
        share.failing = step;
        return;
      }
      if (!keeps_states_) continue;
      step.hash = VisitedSet::hash(after(step, buffer));
      share.by_inserter[VisitedSet::shard_of(step.hash) % shares_.size()].push_back(index);
    }
  }

  // The state before the step held, so only the replica that it changes can be at fault.
  [[nodiscard]] bool breaks_a_property(const Step& step) const {
    const LocalGraph::Node& changed = graph_.node(step.node);
    const System before = system(step.parent);
    for (std::size_t replica = 0; replica < width_; ++replica) {
      const LocalGraph::Node& other = graph_.node(before[replica]);
      if (other.view == changed.view && other.value != changed.value &&
          replica != step.event.replica)
        return true;
    }
    return changed.breaks_spec;
  }

  void keep_new_states() {
    // Each thread inserts into its own shards, and leaves in its lists only the steps that were
    // new.
    in_parallel(shares_.size(), [&](std::size_t job) {
      constexpr std::size_t kLookAhead = 12;
      SystemBuffer buffer{};
      for (Share& share : shares_) {
        std::vector<Id>& mine = share.by_inserter[job];
        std::size_t kept = 0;
        for (std::size_t i = 0; i < mine.size(); ++i) {
          if (i + kLookAhead < mine.size())
            visited_.prefetch(share.steps[mine[i + kLookAhead]].hash);
          const Step& step = share.steps[mine[i]];
          if (visited_.insert(after(step, buffer), step.hash)) mine[kept++] = mine[i];
        }
        mine.resize(kept);
      }
    });
    SystemBuffer buffer{};
    for (const Share& share : shares_) {
      std::vector<Id> fresh;
      for (const std::vector<Id>& steps : share.by_inserter) {
        const auto middle = fresh.insert(fresh.end(), steps.begin(), steps.end());
        std::ranges::inplace_merge(fresh, middle);
      }
      for (const Id index : fresh) {
        const Step& step = share.steps[index];
        for (const Id node : after(step, buffer)) next_.push_back(node);
        trail_.push_back(
            {.parent = static_cast<Id>(level_start_ + step.parent), .event = step.event});
      }
    }
  }

  void stop_keeping_states() {
    if (!std::exchange(keeps_states_, false)) return;
    next_ = std::vector<Id>();
    visited_ = VisitedSet(width_);
  }

  [[nodiscard]] Trace trace_to(const Step& step) const {
    History history{step.event};
    for (std::size_t at = level_start_ + step.parent; at != 0; at = trail_[at].parent) {
      history.push_back(trail_[at].event);
    }
    std::ranges::reverse(history);
    if (search_.rules.delivery != Delivery::state) graph_.name_deliveries(origin_, history);
    return Trace(width_, history);
  }

  // The subject's own answer to the whole history has the last word.
  Failure failure_at(const Step& step) {
    const Trace trace = trace_to(step);
    std::optional<Failure> failure =
        search_.rules.judge(trace, search_.panel.answer(trace.events()));
    if (!failure) throw unrepeatable("they predicted a failure that did not happen");
    return std::move(*failure);
  }

  [[nodiscard]] std::size_t bytes() const {
    return graph_.bytes() + visited_.bytes() + bytes_of(level_) + bytes_of(next_) +
           (trail_.size() * sizeof(Link));
  }

  VisitedSet visited_;
  const Search& search_;
  std::size_t width_;
  std::size_t max_bytes_;
  std::vector<Event> sync_moves_;  // Without deliveries or patterns, the same in every state.
  LocalGraph graph_;
  std::vector<Share> shares_;

  std::vector<Id> origin_;
  std::vector<Id> level_;  // The states from which events are being tried.
  std::vector<Id> next_;
  std::deque<Link> trail_;  // For every state kept, in order.
  std::size_t level_start_ = 0;
  bool keeps_states_ = true;
};

}  // namespace

Ending search_states(const Search& search, unsigned depth, std::size_t max_bytes) {
  try {
    return StateSearch(search, max_bytes, probe_independence(search)).run(depth);
  } catch (const LocalGraph::ReadsTheClock&) {
    search.progress.restart();
    return StateSearch(search, max_bytes, /*is_timed=*/true).run(depth);
  }
}

}  // namespace joinery::checker

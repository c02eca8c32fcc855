#include "check/search/enumeration.hpp"

#include "check/search/numbering.hpp"

#include <algorithm>
#include <mutex>

namespace joinery::checker {
namespace {

// What longer histories need to know of the answers to shorter ones. Any thread may use it.
class EarlierAnswers {
 public:
  static constexpr Id kNone = UINT32_MAX;

  explicit EarlierAnswers(std::size_t max_bytes) : max_bytes_(max_bytes), nodes_(1) {}

  [[nodiscard]] bool is_full() const { return is_full_; }

  void keep(const Trace& trace) {
    if (!trace.keeps_reads() && !trace.events().back().has_further) return;
    const std::scoped_lock lock(mutex_);
    is_full_ = is_full_ || bytes_of(children_) + bytes_of(nodes_) + reads_.bytes() > max_bytes_;
    if (is_full_) return;
    Id node = 0;
    for (const Event& event : trace.events())
      node = children_.try_emplace(key(node, event), static_cast<Id>(children_.size() + 1))
                 .first->second;
    nodes_.resize(children_.size() + 1);
    nodes_[node] = {.read = reads_.number(trace.read(trace.events().back().replica).text()),
                    .has_further = trace.events().back().has_further};
  }

  // Records the answer to the trace, whose history without its last event had that number. Returns
  // its own number, or `kNone` if nothing was kept of it or of any that it begins.
  Id recall(Id parent, Trace& trace) const {
    const std::scoped_lock lock(mutex_);
    const auto found = children_.find(key(parent, trace.events().back()));
    if (found == children_.end()) return kNone;
    if (const Node& node = nodes_[found->second]; node.read != kNone)
      trace.record(Value::from_canonical(std::string(reads_[node.read])), node.has_further);
    return found->second;
  }

 private:
  struct Node {
    Id read = kNone;
    bool has_further = false;
  };

  static std::uint64_t key(Id parent, const Event& event) {
    return paired(parent, (event.operand << 8U) | (static_cast<Id>(event.replica) << 3U) |
                              static_cast<Id>(event.kind));
  }

  std::size_t max_bytes_;
  mutable std::mutex mutex_;
  boost::unordered_flat_map<std::uint64_t, Id> children_;
  std::vector<Node> nodes_;
  Numbering<char> reads_;
  bool is_full_ = false;
};

// Counts through the histories of one length, as an odometer does.
class Histories {
 public:
  Histories(const Search& search, const EarlierAnswers& answers, std::size_t length)
      : rules_(&search.rules), answers_(&answers), length_(length) {
    enter(search.start, 0);
  }

  std::optional<Trial> operator()() {
    while (!prefixes_.empty()) {
      Prefix& prefix = prefixes_.back();
      if (prefix.tried == prefix.moves.size()) {
        prefixes_.pop_back();
        continue;
      }
      Trace trace = prefix.trace;
      trace.add(prefix.moves[prefix.tried++]);
      if (trace.events().size() == length_) return Trial{.trace = std::move(trace)};
      const Id node = answers_->recall(prefix.node, trace);
      const bool is_unsupported = node == EarlierAnswers::kNone && trace.keeps_reads();
      if (!is_unsupported) enter(std::move(trace), node);
    }
    return std::nullopt;
  }

 private:
  struct Prefix {
    Trace trace;
    Id node = 0;
    std::vector<Event> moves;
    std::size_t tried = 0;
  };

  void enter(Trace trace, Id node) {
    std::vector<Event> moves = rules_->moves(trace);
    prefixes_.push_back({.trace = std::move(trace), .node = node, .moves = std::move(moves)});
  }

  const Rules* rules_;
  const EarlierAnswers* answers_;
  std::size_t length_;
  std::vector<Prefix> prefixes_;
};

}  // namespace

Ending enumerate_histories(const Search& search, unsigned depth, std::size_t max_bytes) {
  EarlierAnswers answers(max_bytes);
  for (unsigned length = 1; length <= depth; ++length) {
    if (answers.is_full()) return {.limit = Limit::memory};
    const auto keep = [&](const Panel::Heard& heard) {
      if (length < depth && heard.answer.has_values()) answers.keep(heard.trace);
    };
    Ending ending =
        first_failure(search, Histories(search, answers, length), search.progress.states, keep);
    if (ending.failure || ending.limit != Limit::none) return ending;
    search.progress.finish_depth(length);
  }
  return {};
}

}  // namespace joinery::checker

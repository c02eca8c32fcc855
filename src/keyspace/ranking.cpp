#include "keyspace/ranking.hpp"

#include "keyspace/invariant.hpp"

#include <boost/container/static_vector.hpp>

namespace joinery::keyspace {
namespace {

// So a node, and a list of children, each take 1 KiB.
constexpr std::size_t kFanOut = 62;
constexpr std::size_t kPartBytes = 1024;
constexpr std::size_t kCacheLine = 64;

struct Ranked {
  double score;
  Record record;

  friend bool operator<(const Ranked& a, const Ranked& b) {
    return a.score == b.score ? a.record.name() < b.record.name() : a.score < b.score;
  }
};

auto nth(auto& all, std::size_t index) { return all.begin() + static_cast<std::ptrdiff_t>(index); }

void move_tail(auto& from, std::size_t first, auto& to) {
  to.insert(to.end(), std::move_iterator(nth(from, first)), std::move_iterator(from.end()));
  from.erase(nth(from, first), from.end());
}

}  // namespace

// A leaf's entries are elements. A branch has an entry for each child, which is that child's first.
struct Ranking::Node {
  struct Child {
    std::size_t size;  // All the elements under it.
    std::unique_ptr<Node> node;
  };
  using Children = boost::container::static_vector<Child, kFanOut>;

  [[nodiscard]] std::size_t footprint() const { return children ? 2 * kPartBytes : kPartBytes; }
  [[nodiscard]] bool is_full() const { return entries.size() == kFanOut; }
  [[nodiscard]] Child& child(std::size_t index) const { return (*children)[index]; }
  [[nodiscard]] std::size_t size_before(std::size_t index) const {
    if (!children) return index;
    std::size_t size = 0;
    for (std::size_t at = 0; at < index; ++at) size += child(at).size;
    return size;
  }

  // Bisection would miss the cache several times in a row, so it asks for all the entries first.
  [[nodiscard]] std::size_t count_entries(auto is_before) const {
    for (std::size_t at = 0; at < sizeof(Node); at += kCacheLine)
      __builtin_prefetch(reinterpret_cast<const char*>(this) + at);
    return static_cast<std::size_t>(
        std::partition_point(entries.begin(), entries.end(), is_before) - entries.begin());
  }
  [[nodiscard]] std::size_t count_through(const Ranked& element) const {
    return count_entries([&](const Ranked& entry) { return !(element < entry); });
  }

  void give_tail(std::size_t first, Node& other) {
    move_tail(entries, first, other.entries);
    if (!children) return;
    if (!other.children) other.children = std::make_unique<Children>();
    move_tail(*children, first, *other.children);
  }

  // The ranks are counted within this node.
  void visit(std::size_t begin, std::size_t end, bool reversed, Visitor visitor) const {
    if (!children) {
      for (std::size_t step = 0; step < end - begin; ++step) {
        const Ranked& element = entries[reversed ? end - 1 - step : begin + step];
        visitor(element.record.name(), element.score);
      }
      return;
    }
    std::size_t edge = reversed ? size_before(entries.size()) : 0;
    for (std::size_t step = 0; reversed ? edge > begin : edge < end; ++step) {
      const auto& [size, node] = child(reversed ? entries.size() - 1 - step : step);
      const std::size_t first = reversed ? edge - size : edge;
      edge = reversed ? first : first + size;
      if (first < end && first + size > begin)
        node->visit(std::max(begin, first) - first, std::min(end - first, size), reversed, visitor);
    }
  }

  boost::container::static_vector<Ranked, kFanOut> entries;
  std::unique_ptr<Children> children;
};

Ranking::Ranking() : root_(std::make_unique<Node>()), footprint_(root_->footprint()) {}
Ranking::~Ranking() = default;

// It splits each full node on its way down, so a parent always has room for the new half.
void Ranking::insert(double score, Record record) {
  const Ranked element{score, record};
  if (root_->is_full()) add_root();
  Node* node = root_.get();
  std::size_t index = node->count_through(element);
  while (node->children) {
    if (index == 0) node->entries[index++] = element;
    Node::Child& child = node->child(index - 1);
    const std::size_t within = child.node->count_through(element);
    if (child.node->is_full()) {
      split(*node, index - 1);
      index += element < node->entries[index] ? 0U : 1U;
      continue;
    }
    ++child.size;
    node = child.node.get();
    index = within;
  }
  node->entries.insert(nth(node->entries, index), element);
}

void Ranking::add_root() {
  auto root = std::make_unique<Node>();
  root->entries.push_back(root_->entries.front());
  root->children = std::make_unique<Node::Children>();
  const std::size_t size = root_->size_before(kFanOut);
  root->children->push_back({size, std::move(root_)});
  root_ = std::move(root);
  footprint_ += root_->footprint();
}

void Ranking::split(Node& parent, std::size_t index) {
  auto half = std::make_unique<Node>();
  parent.child(index).node->give_tail(kFanOut / 2, *half);
  const std::size_t size = half->size_before(half->entries.size());
  parent.child(index).size -= size;
  footprint_ += half->footprint();
  parent.entries.insert(nth(parent.entries, index + 1), half->entries.front());
  parent.children->insert(nth(*parent.children, index + 1), {size, std::move(half)});
}

void Ranking::erase(double score, Record record) {
  erase_under(*root_, score, record);
  while (root_->children && root_->entries.size() == 1) {
    footprint_ -= root_->footprint();
    root_ = std::exchange(root_->child(0).node, nullptr);
  }
}

void Ranking::erase_under(Node& node, double score, Record record) {
  const std::size_t index = node.count_through({score, record}) - 1;
  invariant(index < node.entries.size() && (node.children || node.entries[index].record == record),
            "each element of a sorted set is ranked");
  if (!node.children) {
    node.entries.erase(nth(node.entries, index));
    return;
  }
  Node::Child& child = node.child(index);
  erase_under(*child.node, score, record);
  if (--child.size == 0) {
    remove_child(node, index);
    return;
  }
  node.entries[index] = child.node->entries.front();
  if (child.node->entries.size() >= kFanOut / 3 || node.entries.size() == 1) return;

  const std::size_t right = std::max<std::size_t>(index, 1);
  Node& left = *node.child(right - 1).node;
  if (left.entries.size() + node.child(right).node->entries.size() >= kFanOut) return;
  node.child(right).node->give_tail(0, left);
  node.child(right - 1).size += node.child(right).size;
  remove_child(node, right);
}

void Ranking::remove_child(Node& parent, std::size_t index) {
  footprint_ -= parent.child(index).node->footprint();
  parent.entries.erase(nth(parent.entries, index));
  parent.children->erase(nth(*parent.children, index));
}

bool Ranking::shed() {
  const auto has_children = [](const Node& node) {
    return node.children && !node.children->empty();
  };
  if (!has_children(*root_)) return false;
  Node* node = root_.get();
  while (has_children(*node->children->back().node)) node = node->children->back().node.get();
  // A branch of leaves goes at once. Above those, each branch goes once it is empty.
  node->children->back().node->children ? node->children->pop_back() : node->children->clear();
  return true;
}

std::size_t Ranking::count_before(Test is_before) const {
  std::size_t count = 0;
  for (const Node* node = root_.get();;) {
    const std::size_t index = node->count_entries(
        [&](const Ranked& entry) { return is_before(entry.record.name(), entry.score); });
    if (!node->children || index == 0) return count + index;
    count += node->size_before(index - 1);
    node = node->child(index - 1).node.get();
  }
}

void Ranking::visit(std::size_t begin, std::size_t end, bool reversed, Visitor visitor) const {
  if (begin < end) root_->visit(begin, end, reversed, visitor);
}

}  // namespace joinery::keyspace

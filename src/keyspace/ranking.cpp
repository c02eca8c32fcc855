#include "keyspace/ranking.hpp"

#include <boost/multi_index/identity.hpp>
#include <boost/multi_index/ranked_index.hpp>
#include <boost/multi_index_container.hpp>

namespace joinery::keyspace {

namespace mi = boost::multi_index;

constexpr std::size_t kShedAtOnce = 2048;

struct Ranking::Tree {
  struct Ranked {
    double score;
    Record record;

    friend bool operator<(const Ranked& a, const Ranked& b) {
      return a.score == b.score ? a.record.name() < b.record.name() : a.score < b.score;
    }
  };

  mi::multi_index_container<Ranked, mi::indexed_by<mi::ranked_non_unique<mi::identity<Ranked>>>>
      elements;
};

Ranking::Ranking() : tree_(std::make_unique<Tree>()) {}
Ranking::~Ranking() = default;

void Ranking::insert(double score, Record record) { tree_->elements.insert({score, record}); }

void Ranking::erase(double score, Record record) {
  tree_->elements.erase(tree_->elements.lower_bound(Tree::Ranked{score, record}));
}

bool Ranking::shed() {
  auto& elements = tree_->elements;
  if (elements.empty()) return false;
  elements.erase(elements.begin(), elements.nth(std::min(kShedAtOnce, elements.size())));
  return true;
}

std::size_t Ranking::count_before(Test is_before) const {
  return tree_->elements.lower_bound_rank(is_before,
                                          [](const Tree::Ranked& element, const Test& test) {
                                            return test(element.record.name(), element.score);
                                          });
}

void Ranking::visit(std::size_t begin, std::size_t end, bool reversed, Visitor visitor) const {
  if (begin >= end) return;
  auto at = tree_->elements.nth(reversed ? end : begin);
  for (std::size_t left = end - begin; left > 0; --left) {
    const Tree::Ranked& element = reversed ? *--at : *at++;
    visitor(element.record.name(), element.score);
  }
}

}  // namespace joinery::keyspace

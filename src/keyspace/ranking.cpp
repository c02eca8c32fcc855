#include "keyspace/ranking.hpp"

#include <boost/multi_index/identity.hpp>
#include <boost/multi_index/ranked_index.hpp>
#include <boost/multi_index_container.hpp>

namespace joinery::keyspace {

namespace mi = boost::multi_index;

struct Ranking::Tree {
  struct Ranked {
    double score;
    Record record;

    friend bool operator<(const Ranked& a, const Ranked& b) {
      return a.score == b.score ? a.record.name() < b.record.name() : a.score < b.score;
    }
  };

  mi::multi_index_container<Ranked, mi::indexed_by<mi::ranked_non_unique<mi::identity<Ranked>>>>
      members;
};

Ranking::Ranking() : tree_(std::make_unique<Tree>()) {}
Ranking::~Ranking() = default;

void Ranking::insert(double score, Record record) { tree_->members.insert({score, record}); }

void Ranking::erase(double score, Record record) {
  tree_->members.erase(tree_->members.lower_bound(Tree::Ranked{score, record}));
}

std::size_t Ranking::count_before(Test is_before) const {
  return tree_->members.lower_bound_rank(is_before,
                                         [](const Tree::Ranked& member, const Test& test) {
                                           return test(member.record.name(), member.score);
                                         });
}

void Ranking::visit(std::size_t begin, std::size_t end, bool reversed, Visitor visitor) const {
  if (begin >= end) return;
  auto at = tree_->members.nth(reversed ? end : begin);
  for (std::size_t left = end - begin; left > 0; --left) {
    const Tree::Ranked& member = reversed ? *--at : *at++;
    visitor(member.record.name(), member.score);
  }
}

}  // namespace joinery::keyspace

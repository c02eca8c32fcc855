#pragma once

#include "check/subjects/steps.hpp"

#include <map>

namespace joinery::checker {

/// Turns questions into requests for steps, for one process of an adapter. It knows which replicas
/// that process keeps.
class StepRequests {
 public:
  struct Request {
    std::shared_ptr<Step> step;
    std::string line;
  };

  explicit StepRequests(StepTree& tree) : tree_(tree) {}

  /// The question's steps. Adds a request for each that the process has to take.
  StepPath plan(const Question& question, std::vector<Request>& requests);

  /// From now on the process may keep any of its replicas, or none.
  void lose_track();

 private:
  struct Extended {
    std::weak_ptr<const History> history;
    StepPath path;
  };

  StepPath extend(const Question& question, std::vector<Request>& requests);
  void keep(const Setting& setting, const std::shared_ptr<Step>& step,
            std::vector<Request>& requests);
  void drop_the_least_used();
  void drop(const StepPath& path);
  Request request_for(const Setting& setting, const std::shared_ptr<Step>& step, bool forks);

  StepTree& tree_;
  boost::unordered_flat_map<std::uint32_t, std::uint64_t> last_used_;  // Of the shared steps kept.
  std::uint64_t uses_ = 0;
  std::map<const History*, Extended> extended_;
  std::vector<std::uint32_t> to_drop_;
};

}  // namespace joinery::checker

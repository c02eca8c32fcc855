#pragma once

#include "simulator/machine.hpp"

#include <list>

namespace joinery::simulator {

/// A linearizable store of titles, at the end of lines that may lose or delay anything.
class Etcd {
 public:
  /// What becomes of one request.
  struct Fate {
    bool arrives = true;
    Milliseconds there = 0;  ///< It may take effect long after its sender has given up.
    Milliseconds back = 0;
  };

  std::function<Fate(const Machine&, const replication::ArbiterRequest&)> fate =
      [](const Machine&, const replication::ArbiterRequest&) { return Fate(); };

  /// Takes the machine's requests, and moves everyone's along.
  void exchange(Machine& machine, Milliseconds now);

  keyspace::PrefixMap<replication::StoredTitle> titles;

 private:
  struct Trip {
    replication::Arbiter::Request request;
    Fate fate;
    Milliseconds sent_at;
    std::optional<replication::ArbiterRequest> answer;
  };

  replication::ArbiterRequest apply(replication::ArbiterRequest request);
  bool move_along(Trip& trip, Milliseconds now);

  std::list<Trip> trips_;
  std::int64_t revision_ = 0;
};

}  // namespace joinery::simulator

#include "simulator/homes/etcd.hpp"

namespace joinery::simulator {
namespace {

using replication::ArbiterRequest;
using RequestState = ArbiterRequest::State;

constexpr Milliseconds kEtcdTimeout = 3000;

}  // namespace

void Etcd::exchange(Machine& machine, Milliseconds now) {
  while (replication::Arbiter::Request request = machine.replica().homes().arbiter().next_request())
    trips_.push_back({request, fate(machine, *request), now});
  trips_.remove_if([&](Trip& trip) { return move_along(trip, now); });
}

// Returns whether it is over.
bool Etcd::move_along(Trip& trip, Milliseconds now) {
  const Milliseconds age = now - trip.sent_at;
  if (!trip.answer && trip.fate.arrives && age >= trip.fate.there)
    trip.answer = apply({trip.request->swap});
  if (trip.request->state == RequestState::pending) {
    if (trip.answer && age >= trip.fate.there + trip.fate.back) {
      *trip.request = *trip.answer;
    } else if (age > kEtcdTimeout) {
      trip.request->state = RequestState::failed;
      trip.request->failure = "no answer";
    }
  }
  return trip.request->state != RequestState::pending && (trip.answer || !trip.fate.arrives);
}

ArbiterRequest Etcd::apply(ArbiterRequest request) {
  request.state = RequestState::done;
  if (!request.swap) {
    request.titles = titles;
    return request;
  }
  const auto& [prefix, wanted] = *request.swap;
  const auto old = titles.find(prefix);
  if ((old == titles.end() ? 0 : old->second.revision) == wanted.revision) {
    request.titles[prefix] = titles[prefix] = {wanted.title, ++revision_};
  } else {
    request.state = RequestState::conflict;
  }
  return request;
}

}  // namespace joinery::simulator

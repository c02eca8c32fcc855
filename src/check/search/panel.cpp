#include "check/search/panel.hpp"

#include "check/interrupt.hpp"
#include "check/search/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <limits>
#include <mutex>
#include <utility>

namespace joinery::checker {

Trial walk(Trace start, Continuation more) {
  const std::optional<Event> first = more(start);
  if (!first) return {.trace = std::move(start)};
  start.add(*first);
  return {.trace = std::move(start), .more = std::move(more)};
}

void record(Trace& trace, const Answer& answer) {
  if (trace.events().empty() || !answer.has_values()) return;
  trace.record(answer.values[trace.events().back().replica], answer.has_further);
}

class Panel::Run {
 public:
  Run(const Panel& panel, const Source& source, Extra extra, const Listener& listener,
      Deadline deadline)
      : panel_(panel), source_(source), extra_(extra), listener_(listener), deadline_(deadline) {}

  [[nodiscard]] bool was_in_time() const { return !is_late_; }

  void work(Job& job) try {
    std::deque<Pending> waiting;
    std::deque<Pending> asked;
    Pace pace;
    while (true) {
      while (has_room(job, asked) && (!waiting.empty() || draw(job.window, waiting))) {
        if (waiting.front().number < end_) ask(job, asked.emplace_back(std::move(waiting.front())));
        waiting.pop_front();
      }
      if (!matters(asked) && !matters(waiting)) break;
      Pending pending = std::move(asked.front());
      asked.pop_front();
      if (hear(pending, panel_.receive(*job.session, *pending.history)))
        waiting.push_front(std::move(pending));
      pace.adjust(job.window);
      if (pace.next_answer_due() > deadline_ && (matters(asked) || matters(waiting))) {
        is_late_ = true;
        break;
      }
    }
    job.session->forget();
  } catch (const FirstFurtherDelta&) {
    end_at(0);
    job.session->forget();
    throw;
  } catch (...) {
    end_at(0);
    throw;
  }

 private:
  struct Pending {
    std::uint64_t number;
    Trial trial;
    std::shared_ptr<History> history;  // As the session knows it.
  };

  // Keeps about 20 ms of work in hand: enough that an adapter never waits for a request, and little
  // enough that not much is wasted when the run ends.
  class Pace {
   public:
    // Call after each answer.
    void adjust(std::size_t& window) {
      constexpr std::size_t kWidest = 512;
      const Deadline now = Clock::now();
      earlier_gap_ = std::exchange(gap_, now - std::exchange(answered_, now));
      if (++answers_ < window) return;
      const bool is_quick = now - std::exchange(start_, now) < std::chrono::milliseconds(20);
      window = std::clamp<std::size_t>(is_quick ? window * 2 : window / 2, 2, kWidest);
      answers_ = 0;
    }

    // By the quicker of the last two, so that one pause does not end a search early.
    [[nodiscard]] Deadline next_answer_due() const {
      return answered_ + std::min(gap_, earlier_gap_);
    }

   private:
    Deadline start_ = Clock::now();
    Deadline answered_ = start_;
    Clock::duration gap_{0};  // Between the last two answers.
    Clock::duration earlier_gap_{0};
    std::size_t answers_ = 0;
  };

  // Walks take long, so only a few go on at once: the work on those after a failure is wasted.
  static bool has_room(const Job& job, const std::deque<Pending>& asked) {
    if (asked.empty()) return true;
    const std::size_t walks = std::clamp<std::size_t>(job.window / 16, 2, 8);
    return job.session->is_pipelined() &&
           asked.size() < (asked.back().trial.more ? walks : job.window);
  }

  [[nodiscard]] bool matters(const std::deque<Pending>& trials) const {
    return std::ranges::any_of(trials, [&](const Pending& trial) { return trial.number < end_; });
  }

  // Takes the next few trials. Returns whether there were any.
  bool draw(std::size_t window, std::deque<Pending>& waiting) {
    stop_if_interrupted();
    const std::scoped_lock lock(mutex_);
    while (waiting.size() <= window / 8 && drawn_ < end_ && !is_late_) {
      std::optional<Trial> trial = source_();
      if (!trial) {
        end_at(drawn_);
      } else if (waiting.empty() && Clock::now() > deadline_) {
        is_late_ = true;
      } else {
        waiting.push_back({.number = drawn_++, .trial = std::move(*trial)});
        if (waiting.back().trial.more) break;
      }
    }
    return !waiting.empty();
  }

  void ask(Job& job, Pending& pending) const {
    if (!pending.history) pending.history = std::make_shared<History>();
    *pending.history = pending.trial.trace.events();
    Route route = pending.trial.more ? Route::extend : Route::fork;
    if (!panel_.forks_ && job.session->is_pipelined()) route = Route::replay;
    job.session->ask({&panel_.setting_, pending.history, pending.history->size(), extra_, route});
  }

  // Returns whether the trial goes on.
  bool hear(Pending& pending, Answer answer) {
    if (pending.number >= end_) return false;
    auto& [trace, more] = pending.trial;
    record(trace, answer);
    const std::optional<Event> next = more && answer.has_values() ? more(trace) : std::nullopt;
    if (!listener_({pending.number, trace, answer, /*ends_the_trial=*/!next})) {
      end_at(pending.number);
      return false;
    }
    if (next) trace.add(*next);
    return next.has_value();
  }

  void end_at(std::uint64_t trial) {
    for (std::uint64_t end = end_; trial < end && !end_.compare_exchange_weak(end, trial);) {
    }
  }

  const Panel& panel_;
  const Source& source_;
  Extra extra_;
  const Listener& listener_;
  Deadline deadline_;

  std::mutex mutex_;
  std::uint64_t drawn_ = 0;
  std::atomic<std::uint64_t> end_ =
      std::numeric_limits<std::uint64_t>::max();  // No trial from here on matters.
  std::atomic<bool> is_late_ = false;
};

Panel::Panel(const Subject& subject, const Setting& setting, unsigned jobs)
    : setting_(setting), jobs_(jobs) {
  for (Job& job : jobs_) job.session = subject();
}

// Each adapter gets a moment to end, and those moments should not add up.
Panel::~Panel() {
  try {
    in_parallel(jobs(), [&](std::size_t number) { jobs_[number].session.reset(); });
  } catch (const std::exception&) {
    jobs_.clear();  // No thread could be started.
  }
}

std::optional<Answer> Panel::start(Deadline deadline) {
  const Question empty{&setting_, std::make_shared<const History>(), 0, Extra::states};
  std::vector<std::optional<Answer>> answers(jobs());
  in_parallel(jobs(), [&](std::size_t number) {
    Session& session = *jobs_[number].session;
    session.ask(empty);
    if (session.await_start(deadline)) answers[number] = session.receive();
  });
  if (!std::ranges::all_of(answers, &std::optional<Answer>::has_value)) return std::nullopt;
  forks_ = answers.front().value().can_fork;
  return std::move(answers.front());
}

bool Panel::run(const Source& source, Extra extra, const Listener& listener, Deadline deadline) {
  Run run(*this, source, extra, listener, deadline);
  in_parallel(jobs(), [&](std::size_t number) { run.work(jobs_[number]); });
  return run.was_in_time();
}

Answer Panel::answer(const History& events, Extra extra) {
  return answer_in(setting_, events, extra);
}

Answer Panel::answer_in(const Setting& other, const History& events, Extra extra) {
  Session& session = *jobs_.front().session;
  session.ask({&other, std::make_shared<const History>(events), events.size(), extra});
  return receive(session, events);
}

// A subject in this process goes on from where it was, and so is read after each event, as in a
// walk.
Answer Panel::answer_again(const std::shared_ptr<const History>& history) {
  Session& session = *jobs_.front().session;
  session.ask({&setting_, history, history->size(), Extra::reports,
               session.is_pipelined() ? Route::replay : Route::extend});
  return receive(session, *history);
}

Answer Panel::receive(Session& session, const History& events) const {
  Answer answer = session.receive();
  const bool is_further = answer.has_further && !events.empty() && events.back().is_message();
  if (is_further && !heeds_further_) throw FirstFurtherDelta{events};
  answer.has_further = is_further && heeds_further_deltas();
  return answer;
}

}  // namespace joinery::checker

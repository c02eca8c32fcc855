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

class Panel::Run {
 public:
  Run(const Setting& setting, const Source& source, Extra extra, const Listener& listener,
      Deadline deadline)
      : setting_(setting),
        source_(source),
        extra_(extra),
        listener_(listener),
        deadline_(deadline) {}

  [[nodiscard]] bool was_in_time() const { return !is_late_; }

  void work(Seat& seat) try {
    std::deque<Pending> waiting;
    std::deque<Pending> asked;
    Pace pace;
    while (true) {
      while (asked.size() < seat.window && (!waiting.empty() || draw(seat.window, waiting))) {
        asked.push_back(std::move(waiting.front()));
        waiting.pop_front();
        seat.session->ask(asked.back().question);
      }
      if (!matters(asked)) break;
      Answer answer = seat.session->receive();
      if (!listener_(asked.front().trial, asked.front().question, answer))
        end_at(asked.front().trial);
      asked.pop_front();
      pace.adjust(seat.window);
      if (pace.next_answer_due() > deadline_ && (matters(asked) || matters(waiting))) {
        is_late_ = true;
        break;
      }
    }
    seat.session->forget();
  } catch (...) {
    end_at(0);
    throw;
  }

 private:
  struct Pending {
    std::uint64_t trial;
    Question question;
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

  [[nodiscard]] bool matters(const std::deque<Pending>& questions) const {
    return !questions.empty() && questions.front().trial < end_;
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
        const auto history = std::make_shared<const History>(std::move(trial->events));
        const std::size_t first = trial->every_step && !history->empty() ? 1 : history->size();
        for (std::size_t length = first; length <= history->size(); ++length) {
          waiting.push_back({.trial = drawn_, .question = {&setting_, history, length, extra_}});
        }
        ++drawn_;
      }
    }
    return !waiting.empty();
  }

  void end_at(std::uint64_t trial) {
    for (std::uint64_t end = end_; trial < end && !end_.compare_exchange_weak(end, trial);) {
    }
  }

  const Setting& setting_;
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
    : setting_(setting), seats_(jobs) {
  for (Seat& seat : seats_) seat.session = subject();
}

// Each adapter gets a moment to end, and those moments should not add up.
Panel::~Panel() {
  try {
    in_parallel(jobs(), [&](std::size_t job) { seats_[job].session.reset(); });
  } catch (const std::exception&) {
    seats_.clear();  // No thread could be started.
  }
}

std::optional<Answer> Panel::start(Deadline deadline) {
  const Question empty{&setting_, std::make_shared<const History>(), 0, Extra::states};
  std::vector<std::optional<Answer>> answers(jobs());
  in_parallel(jobs(), [&](std::size_t job) {
    Session& session = *seats_[job].session;
    session.ask(empty);
    if (session.await_start(deadline)) answers[job] = session.receive();
  });
  if (!std::ranges::all_of(answers, &std::optional<Answer>::has_value)) return std::nullopt;
  return std::move(answers.front());
}

bool Panel::run(const Source& source, Extra extra, const Listener& listener, Deadline deadline) {
  Run run(setting_, source, extra, listener, deadline);
  in_parallel(jobs(), [&](std::size_t job) { run.work(seats_[job]); });
  return run.was_in_time();
}

Answer Panel::answer(const History& events, Extra extra) {
  return seats_.front().session->answer(
      {&setting_, std::make_shared<const History>(events), events.size(), extra});
}

std::vector<Answer> Panel::trace(const History& events, Deadline deadline) {
  const auto history = std::make_shared<const History>(events);
  std::vector<Answer> steps;
  while (steps.size() < events.size() && Clock::now() <= deadline) {
    steps.push_back(
        seats_.front().session->answer({&setting_, history, steps.size() + 1, Extra::reports}));
    if (steps.back().kind == Answer::Kind::error) break;
  }
  return steps;
}

Panel::Source each_of(const std::vector<History>& histories, bool every_step) {
  return [&histories, every_step, next = std::size_t{0}]() mutable -> std::optional<Trial> {
    if (next == histories.size()) return std::nullopt;
    return Trial{.events = histories[next++], .every_step = every_step};
  };
}

}  // namespace joinery::checker

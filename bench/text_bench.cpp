// Usage: text_bench TRACE, for the figures that text_peers.mjs gives; or text_bench, for how an
// edit's cost grows, and for a document of many records. Prints JSON.

#include <joinery/list.hpp>
#include <joinery/record.hpp>
#include <joinery/text.hpp>

#include <malloc.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

namespace {

using joinery::Text;
using Deltas = std::vector<std::string>;

// Eight bytes, as the manual advises for random ids.
const std::vector<joinery::ReplicaId> kWriters{"writer-a", "writer-b", "writer-c", "writer-d"};

struct Trace {
  std::size_t writers = 0;
  std::vector<
      std::tuple<std::size_t, std::vector<std::size_t>, std::size_t, std::size_t, std::string>>
      edits;
  std::string end;
};

double once(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The median of nine runs, after one to warm up.
double median(const auto& measure) {
  measure();
  std::vector<double> times(9);
  std::ranges::generate(times, measure);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

double seconds(const auto& work) {
  return median([&] { return once(work); });
}

std::size_t heap() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

void expect_end(const Text& text, const Trace& trace) {
  if (text.str() != trace.end) throw std::runtime_error("the text does not end as the trace does");
}

Deltas type(const Trace& trace) {
  std::vector<Text> writers(trace.writers);
  Deltas deltas;
  deltas.reserve(trace.edits.size());
  for (const auto& [writer, received, index, deleted, inserted] : trace.edits) {
    Text& text = writers[writer];
    for (const std::size_t edit : received) text.merge(joinery::decode<Text>(deltas[edit]));
    deltas.push_back(encode(text.replace(kWriters.at(writer), index, deleted, inserted)));
  }
  return deltas;
}

Text merge_each(const Deltas& deltas, const Trace& trace) {
  Text reader;
  for (const std::string& delta : deltas) reader.merge(joinery::decode<Text>(delta));
  expect_end(reader, trace);
  return reader;
}

nlohmann::json replay(const char* path) {
  const auto json = nlohmann::json::parse(std::ifstream(path));
  const Trace trace{.writers = json["writers"], .edits = json["edits"], .end = json["end"]};
  nlohmann::json figures;
  Deltas deltas;
  figures["apply"] = seconds([&] { deltas = type(trace); });
  figures["merge"] = seconds([&] { merge_each(deltas, trace); });
  const std::size_t before = heap();
  const Text reader = merge_each(deltas, trace);
  figures["memory"] = heap() - before;
  const std::string saved = encode(reader);
  figures["saved"] = saved.size();
  figures["load"] = seconds([&] { expect_end(joinery::decode<Text>(saved), trace); });
  figures["resume"] = seconds([&] {
    auto text = joinery::decode<Text>(saved);
    expect_end(text, trace);
    (void)encode(text.insert(kWriters[0], 0, "x"));
  });
  std::ranges::sort(deltas, {}, &std::string::size);
  figures["delta"] = deltas[deltas.size() / 2].size();
  return figures;
}

// Words of ten letters, each typed at a random place or each letter at the front, with a backspace.
double keystroke(std::size_t keystrokes_before, bool is_at_front) {
  constexpr std::size_t kTimed = 100'000;
  return median([&] {
    Text text;
    std::minstd_rand dice(1);
    const auto type_some = [&](std::size_t count) {
      for (std::size_t typed = 0, caret = 0; typed < count; ++typed) {
        if (typed % 10 == 0) caret = dice() % (text.size() + 1);
        if (is_at_front) {
          (void)encode(text.insert(kWriters[0], 0, "x"));
        } else {
          (void)encode(typed % 10 == 9 ? text.erase(--caret)
                                       : text.insert(kWriters[0], caret++, "x"));
        }
      }
    };
    type_some(keystrokes_before);
    return once([&] { type_some(kTimed); }) / kTimed;
  });
}

struct Todo {
  Text title;
  joinery::EnableWinsFlag done;
  JOINERY_RECORD(Todo, title, done);
};

// The time to merge one item's change and report it.
double report(std::size_t items) {
  constexpr std::size_t kTimed = 1000;
  joinery::List<Todo> writer;
  for (std::size_t item = 0; item < items; ++item) {
    writer.push_back(kWriters[0]);
    writer[item].title.insert(kWriters[0], 0, "Buy milk");
  }
  joinery::List<Todo> reader;
  reader.merge(writer);
  std::minstd_rand dice(1);
  return median([&] {
    std::vector<joinery::List<Todo>> deltas(kTimed);
    for (auto& delta : deltas) delta = writer[dice() % items].title.insert(kWriters[0], 0, "x");
    std::vector<joinery::Change> changes;
    return once([&] {
             for (const auto& delta : deltas) reader.merge_and_report(delta, changes);
           }) /
           kTimed;
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 2) {
    std::cout << replay(argv[1]) << '\n';
  } else {
    std::cout << nlohmann::json{{"small", keystroke(100'000, false)},
                                {"large", keystroke(1'450'000, false)},
                                {"front", keystroke(100'000, true)},
                                {"report", report(20'000)}}
              << '\n';
  }
}

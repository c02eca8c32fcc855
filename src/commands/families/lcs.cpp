// The longest common subsequence of two strings.

#include "commands/table.hpp"

namespace joinery::commands {
namespace {

// A run of bytes that both strings have, by where it ends in each.
struct CommonRun {
  std::size_t a_end;
  std::size_t b_end;
  std::size_t length;
};

// The length for each two beginnings of the strings.
class SubsequenceTable {
 public:
  SubsequenceTable(std::string_view a, std::string_view b)
      : a_(a), b_(b), lengths_((a.size() + 1) * (b.size() + 1)) {
    for (std::size_t i = 1; i <= a.size(); ++i) {
      for (std::size_t j = 1; j <= b.size(); ++j)
        lengths_[place(i, j)] =
            a[i - 1] == b[j - 1] ? at(i - 1, j - 1) + 1 : std::max(at(i - 1, j), at(i, j - 1));
    }
  }

  [[nodiscard]] std::size_t length() const { return lengths_.back(); }

  // The last first.
  [[nodiscard]] std::vector<CommonRun> runs() const {
    std::vector<CommonRun> found;
    bool is_in_run = false;
    for (std::size_t i = a_.size(), j = b_.size(); i > 0 && j > 0;) {
      const bool is_common = a_[i - 1] == b_[j - 1];
      if (is_common && !is_in_run) found.push_back({i, j, 0});
      is_in_run = is_common;
      if (is_common) ++found.back().length;
      const bool shortens_a = at(i - 1, j) > at(i, j - 1);
      if (is_common || shortens_a) --i;
      if (is_common || !shortens_a) --j;
    }
    return found;
  }

 private:
  [[nodiscard]] std::size_t place(std::size_t i, std::size_t j) const {
    return (i * (b_.size() + 1)) + j;
  }
  [[nodiscard]] std::uint32_t at(std::size_t i, std::size_t j) const {
    return lengths_[place(i, j)];
  }

  std::string_view a_;
  std::string_view b_;
  std::vector<std::uint32_t> lengths_;
};

struct SubsequenceOptions {
  explicit SubsequenceOptions(const Call& call) {
    for (std::size_t at = 3; at < call.size(); ++at) {
      if (call.is_option(at, "minmatchlen")) {
        shortest_run = call.integer(++at);
        continue;
      }
      require(call.is(at, "idx") || call.is(at, "len") || call.is(at, "withmatchlen"),
              kSyntaxError);
      wants_runs |= call.is(at, "idx");
      wants_length |= call.is(at, "len");
      with_run_lengths |= call.is(at, "withmatchlen");
    }
    require(!wants_runs || !wants_length,
            "ERR If you want both the length and indexes, please just use IDX.");
  }

  bool wants_runs = false;
  bool wants_length = false;
  bool with_run_lengths = false;
  std::int64_t shortest_run = 0;
};

void reply_runs(Reply& reply, const SubsequenceTable& table, const SubsequenceOptions& options) {
  std::vector<CommonRun> runs = table.runs();
  std::erase_if(
      runs, [&](const CommonRun& run) { return std::cmp_less(run.length, options.shortest_run); });
  reply.map(2);
  reply.bulk("matches");
  reply.array(runs.size());
  for (const CommonRun& run : runs) {
    reply.array(options.with_run_lengths ? 3 : 2);
    for (const std::size_t end : {run.a_end, run.b_end}) {
      reply.array(2);
      reply.integer(end - run.length);
      reply.integer(end - 1);
    }
    if (options.with_run_lengths) reply.integer(run.length);
  }
  reply.bulk("len");
  reply.integer(table.length());
}

void find_subsequence(Call& call) {
  const std::array keys{call.key(1), call.key(2)};
  for (const Key& key : keys)
    require(key.kind().value_or(Kind::string) == Kind::string,
            "ERR The specified keys must contain string values");
  const SubsequenceOptions options(call);
  const keyspace::Text a = keys[0].text();
  const keyspace::Text b = keys[1].text();
  require(a.view().size() + 1 <=
              call.host.max_request() / sizeof(std::uint32_t) / (b.view().size() + 1),
          "ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");

  const SubsequenceTable table(a.view(), b.view());
  if (options.wants_runs) {
    reply_runs(call.reply, table, options);
  } else if (options.wants_length) {
    call.reply.integer(table.length());
  } else {
    std::string common;
    std::vector<CommonRun> runs = table.runs();
    std::ranges::reverse(runs);
    for (const CommonRun& run : runs) common += a.view().substr(run.a_end - run.length, run.length);
    call.reply.bulk(common);
  }
}

}  // namespace

Family lcs_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"lcs", -3, find_subsequence, kReads, {{{{kRO | kAccess, 1, 2}}}}},
  });
  return {kCommands, Category::string};
}

}  // namespace joinery::commands

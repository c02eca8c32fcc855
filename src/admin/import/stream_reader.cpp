#include "admin/import/stream_reader.hpp"

namespace joinery::admin {
namespace {

const std::string& text_of(const Answer& answer) { return answer.text.value(); }

class StreamReader {
 public:
  StreamReader(RedisClient& client, const std::string& key, StreamDetail detail,
               StreamVisitor visit)
      : client_(client), key_(key), has_all_(detail == StreamDetail::all), visit_(visit) {}

  // Returns false if there is no such stream.
  bool read() {
    const Answer about = client_.attempt({"XINFO", "STREAM", key_});
    if (about.error && (about.error_code() == "WRONGTYPE" || about.error->ends_with("no such key")))
      return false;
    auto facts = client_.checked(about).fields();

    visit_(commands_to_begin_stream(key_));
    read_entries(facts["last-generated-id"]);
    StreamCommand last{"XSETID", key_, facts["last-generated-id"]};
    if (has_all_ && facts.contains("entries-added"))
      last.insert(last.end(), {"ENTRIESADDED", facts["entries-added"], "MAXDELETEDID",
                               facts["max-deleted-entry-id"]});
    visit_({last});
    for (const Answer& group : client_.call({"XINFO", "GROUPS", key_}).elements)
      read_group(group.fields());
    return true;
  }

 private:
  static constexpr std::string_view kPage = "500";

  // Entries that are added meanwhile are left out.
  void read_entries(const std::string& last) {
    for (std::string start = "-";;) {
      const std::vector<Answer> entries =
          client_.call({"XRANGE", key_, start, last, "COUNT", kPage}).elements;
      if (entries.empty()) return;
      std::vector<StreamCommand> commands;
      for (const Answer& entry : entries) {
        StreamCommand& command =
            commands.emplace_back(StreamCommand{"XADD", key_, text_of(entry.elements.at(0))});
        for (const Answer& word : entry.elements.at(1).elements) command.push_back(text_of(word));
      }
      visit_(commands);
      if (commands.back()[2] == last) return;
      start = '(' + commands.back()[2];
    }
  }

  void read_group(std::map<std::string, std::string> facts) {
    const std::string name = facts["name"];
    std::vector<StreamCommand> commands{
        {"XGROUP", "CREATE", key_, name, facts["last-delivered-id"]}};
    if (has_all_ && !facts["entries-read"].empty())
      commands[0].insert(commands[0].end(), {"ENTRIESREAD", facts["entries-read"]});
    for (const Answer& consumer : client_.call({"XINFO", "CONSUMERS", key_, name}).elements)
      commands.push_back({"XGROUP", "CREATECONSUMER", key_, name, consumer.fields()["name"]});
    visit_(commands);

    for (std::string start = "-";;) {
      const std::vector<Answer> pending =
          client_.call({"XPENDING", key_, name, start, "+", kPage}).elements;
      if (pending.empty()) return;
      visit_(claims_for(name, pending));
      if (text_of(pending.back().elements.at(0)) == kLastId) return;
      start = '(' + text_of(pending.back().elements.at(0));
    }
  }

  // Each is an id, a consumer, its idle time and its deliveries.
  std::vector<StreamCommand> claims_for(const std::string& group,
                                        const std::vector<Answer>& pending) {
    for (const Answer& each : pending)
      client_.send({"XRANGE", key_, text_of(each.elements.at(0)), text_of(each.elements.at(0))});
    std::vector<StreamCommand> commands;
    for (const Answer& each : pending) {
      if (client_.checked(client_.receive()).elements.empty()) continue;
      const auto field = [&](std::size_t at) { return text_of(each.elements.at(at)); };
      commands.push_back({"XCLAIM", key_, group, field(1), "0", field(0), "IDLE",
                          has_all_ ? field(2) : "0", "RETRYCOUNT", field(3), "FORCE", "JUSTID"});
    }
    return commands;
  }

  static constexpr std::string_view kLastId = "18446744073709551615-18446744073709551615";

  RedisClient& client_;
  const std::string& key_;
  bool has_all_;
  StreamVisitor visit_;
};

}  // namespace

std::vector<StreamCommand> commands_to_begin_stream(const std::string& key) {
  return {
      {"DEL", key}, {"XGROUP", "CREATE", key, "", "0", "MKSTREAM"}, {"XGROUP", "DESTROY", key, ""}};
}

bool read_stream(RedisClient& client, const std::string& key, StreamDetail detail,
                 StreamVisitor visit) {
  return StreamReader(client, key, detail, visit).read();
}

}  // namespace joinery::admin

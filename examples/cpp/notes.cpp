// Notes with to-do lists, which several devices edit offline. Each keeps a log in a folder of its
// name.
//
//     notes phone write shopping 0 "For Sunday"
//     notes laptop add shopping milk
//     notes phone listen phone.sock &
//     notes laptop connect phone.sock     # Each prints what the other changed.
//     notes laptop show

#include <joinery/list.hpp>
#include <joinery/log.hpp>
#include <joinery/map.hpp>
#include <joinery/record.hpp>
#include <joinery/session.hpp>
#include <joinery/text.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

namespace {

struct Todo {
  joinery::LwwRegister<std::string> label;
  joinery::EnableWinsFlag done;
  JOINERY_RECORD(Todo, label, done);
};

struct Note {
  joinery::Text body;
  joinery::List<Todo> todos;
  JOINERY_RECORD(Note, body, todos);
};

using Notes = joinery::Map<std::string, Note>;

template <class Result>
Result must(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

// One device's notes on disk. They are locked, since two processes must not write under one id.
class Device {
 public:
  explicit Device(const std::filesystem::path& folder) {
    create_directories(folder);
    id = canonical(folder).filename().string();
    log_ = must(open((folder / "log").c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600));
    must(flock(log_, LOCK_EX));
    const int entries = must(open(folder.c_str(), O_RDONLY | O_DIRECTORY));
    must(fsync(entries));
    close(entries);

    std::ifstream in(folder / "log", std::ios::binary);
    in.exceptions(std::ios::failbit | std::ios::badbit);
    auto log = joinery::read_log<Notes>(std::string(std::istreambuf_iterator<char>(in), {}));
    must(ftruncate(log_, static_cast<off_t>(log.size)));  // A crash may have torn the last append.
    notes = std::move(log.state);
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() { close(log_); }

  void keep(const Notes& delta) const {
    const std::string record = joinery::log_record(delta);
    for (std::string_view rest = record; !rest.empty();) {
      rest.remove_prefix(static_cast<std::size_t>(must(write(log_, rest.data(), rest.size()))));
    }
    must(fsync(log_));
  }

  joinery::ReplicaId id;
  Notes notes;

 private:
  int log_ = -1;
};

std::string describe(const auto& todo) {
  return (todo.done.value() ? "[x] " : "[ ] ") + todo.label.value().value_or("");
}

void show(const std::string& name, const auto& note) {
  std::cout << name << ": " << note.body.str() << '\n';
  for (const auto& todo : note.todos) std::cout << "  " << describe(todo) << '\n';
}

// A path is a note's name, then "body" or "todos", then a to-do, then its member.
void print(const joinery::Change& change, const Notes& notes) {
  using Kind = joinery::Change::Kind;
  const auto name = change.path[0].as<std::string>();
  if (change.path.size() == 1) {
    if (change.kind == Kind::inserted) {
      show("new note " + name, notes[name]);
      return;
    }
    std::cout << "removed note " << name << '\n';
    return;
  }
  std::cout << name << ": ";
  if (change.kind == Kind::spliced) {
    std::cout << "at " << change.start.code_points << ", erased " << change.erased.code_points
              << " and wrote " << std::quoted(change.text) << '\n';
  } else if (change.kind == Kind::erased) {
    std::cout << "dropped to-do " << change.index << '\n';
  } else {
    if (change.kind == Kind::inserted) std::cout << "added at " << change.index << ": ";
    if (change.kind == Kind::moved) std::cout << "moved to " << change.index << ": ";
    std::cout << describe(notes[name].todos[change.path[2].item]) << '\n';
  }
}

// A socket that keeps messages apart. Over TCP, put each one's length before it.
int open_socket(const std::string& path, bool listens) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof(address.sun_path))
    throw std::length_error("the socket's path is too long");
  path.copy(address.sun_path, path.size());
  const auto* name = reinterpret_cast<const sockaddr*>(&address);
  const int own = must(socket(AF_UNIX, SOCK_SEQPACKET, 0));
  if (!listens) {
    must(connect(own, name, sizeof(address)));
    return own;
  }
  must(bind(own, name, sizeof(address)));
  must(listen(own, 1));
  std::cerr << "listening on " << path << '\n';
  const int peer = must(accept(own, nullptr, nullptr));
  unlink(path.c_str());
  return peer;
}

// Until each side has all that the other has.
void sync(Device& device, int peer) {
  const joinery::SessionOptions options;
  joinery::Session session(device.notes, device.id, options);
  std::string buffer(options.max_message, '\0');
  for (bool is_closing = false;;) {
    for (const std::string& message : session.poll(std::chrono::steady_clock::now())) {
      send(peer, message.data(), message.size(),
           MSG_DONTWAIT | MSG_NOSIGNAL);  // The session tries again.
    }
    if (session.is_in_step() && !std::exchange(is_closing, true)) must(shutdown(peer, SHUT_WR));

    pollfd ready{.fd = peer, .events = POLLIN};
    if (must(poll(&ready, 1, 100)) == 0) continue;
    const auto size = static_cast<std::size_t>(must(recv(peer, buffer.data(), buffer.size(), 0)));
    if (size == 0 && is_closing) return;
    if (size == 0) throw std::runtime_error("the other device left before the sync was done");

    if (const std::optional<Notes> delta = session.receive({buffer.data(), size})) {
      std::vector<joinery::Change> changes;
      if (device.notes.merge_and_report(*delta, changes)) device.keep(*delta);
      for (const joinery::Change& change : changes) print(change, device.notes);
    }
  }
}

// Returns the delta, or nothing for an unknown command.
std::optional<Notes> edit(Device& device, const std::string& command,
                          const std::vector<std::string>& rest) {
  const auto is = [&](const char* name, std::size_t count) {
    return command == name && rest.size() == count;
  };
  const auto number = [&](std::size_t place) { return std::stoul(rest[place]); };
  const joinery::ReplicaId& self = device.id;
  auto note = device.notes[rest[0]];
  if (is("remove", 1)) return device.notes.remove(self, rest[0]);
  if (is("write", 3)) return note.body.insert(self, number(1), rest[2]);
  if (is("erase", 3)) return note.body.erase(number(1), number(2));
  if (is("check", 2)) return note.todos[number(1)].done.enable(self);
  if (is("move", 3)) return note.todos.move(self, number(1), number(2));
  if (is("drop", 2)) return note.todos.erase(number(1));
  if (!is("add", 2)) return std::nullopt;
  Notes delta = note.todos.push_back(self);
  delta.merge(note.todos[note.todos.size() - 1].label.set(self, rest[1]));
  return delta;
}

bool run(const std::string& folder, const std::string& command,
         const std::vector<std::string>& rest) {
  Device device(folder);
  if (command == "show") {
    for (const auto& [name, note] : device.notes) show(name, note);
  } else if ((command == "listen" || command == "connect") && rest.size() == 1) {
    sync(device, open_socket(rest[0], command == "listen"));
  } else if (const auto delta = rest.empty() ? std::nullopt : edit(device, command, rest)) {
    device.keep(*delta);
  } else {
    return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc >= 3 && run(argv[1], argv[2], {argv + 3, argv + argc})) return 0;
  std::cerr
      << "usage: notes DEVICE show | listen SOCKET | connect SOCKET | remove NOTE\n"
         "       notes DEVICE write NOTE INDEX TEXT | erase NOTE INDEX COUNT\n"
         "       notes DEVICE add NOTE LABEL | check NOTE N | move NOTE FROM TO | drop NOTE N\n";
  return 2;
} catch (const std::exception& error) {
  std::cerr << "notes: " << error.what() << '\n';
  return 1;
}

// A shopping cart that several devices edit offline. Each keeps its copy in a folder of its name.
//
//     cart phone set apples 3
//     cart laptop set pears 1
//     cart laptop summary | cart phone missing | cart laptop merge    # The laptop catches up.
//     cart laptop list
//
// Only what the laptop lacks goes through the pipes, which could as well be ssh or a socket.

#include <joinery/encoding.hpp>
#include <joinery/mv_register.hpp>
#include <joinery/or_map.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <system_error>
#include <vector>

namespace {

// A change of quantity beats a concurrent removal, and concurrent changes are both kept.
using Cart = joinery::OrMap<std::string, joinery::MvRegister<int>>;

std::string read_all(std::istream& in) { return {std::istreambuf_iterator<char>(in), {}}; }

int must(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

// One device's cart on disk. It is locked, since two processes under one name could reuse a dot.
class Device {
 public:
  explicit Device(const std::filesystem::path& folder) : file_(folder / "cart") {
    create_directories(folder);
    folder_ = must(open(folder.c_str(), O_RDONLY | O_DIRECTORY));
    must(flock(folder_, LOCK_EX));
    if (!exists(file_)) return;
    std::ifstream in(file_, std::ios::binary);
    cart = joinery::decode<Cart>(read_all(in));
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() { close(folder_); }

  // Durable before anything is sent: a device that forgot a dot that others hold would use it
  // again.
  void save() const {
    const std::string draft = file_.string() + ".new";
    std::ofstream out(draft, std::ios::binary);
    out.exceptions(std::ios::failbit | std::ios::badbit);
    out << joinery::encode(cart) << std::flush;
    const int written = must(open(draft.c_str(), O_RDONLY));
    must(fsync(written));
    close(written);
    std::filesystem::rename(draft, file_);
    must(fsync(folder_));
  }

  Cart cart;

 private:
  std::filesystem::path file_;
  int folder_ = -1;
};

void list(const Cart& cart) {
  for (const std::string& item : cart.keys()) {
    std::cout << item;
    const char* separator = ": ";
    for (const int quantity : cart[item].values())
      std::cout << std::exchange(separator, " or ") << quantity;
    std::cout << '\n';
  }
}

bool run(const std::string& name, const std::string& command,
         const std::vector<std::string>& rest) {
  // Read before locking, as the same device may be at the other end of the pipe.
  const std::string input = command == "missing" || command == "merge" ? read_all(std::cin) : "";
  Device device(name);
  Cart& cart = device.cart;
  if (command == "set" && rest.size() == 2) {
    cart[rest[0]].set(std::filesystem::canonical(name).filename().string(), std::stoi(rest[1]));
    device.save();
  } else if (command == "remove" && rest.size() == 1) {
    cart.remove(rest[0]);
    device.save();
  } else if (command == "list") {
    list(cart);
  } else if (command == "summary") {
    std::cout << joinery::encode(cart.summary());
  } else if (command == "missing") {
    std::cout << joinery::encode(cart.missing(joinery::decode<joinery::Summary>(input)));
  } else if (command == "merge") {
    if (cart.merge(joinery::decode<Cart>(input))) device.save();
  } else {
    return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc >= 3 && run(argv[1], argv[2], {argv + 3, argv + argc})) return 0;
  std::cerr
      << "usage: cart DEVICE set ITEM QUANTITY | remove ITEM | list | summary | missing | merge\n";
  return 2;
} catch (const std::exception& error) {
  std::cerr << "cart: " << error.what() << '\n';
  return 1;
}

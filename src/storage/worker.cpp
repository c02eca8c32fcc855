#include "storage/worker.hpp"

#include <pthread.h>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

namespace joinery::storage {

Worker::Worker(const char* name, std::function<void()> wake)
    : wake_(std::move(wake)), thread_(std::make_unique<boost::asio::thread_pool>(1)) {
  boost::asio::post(*thread_, [name] { pthread_setname_np(pthread_self(), name); });
}

Worker::~Worker() { thread_->join(); }

void Worker::drain() const {
  for (std::size_t left = load_; left != 0; left = load_) load_.wait(left);
}

void Worker::post(std::function<void()> task) {
  ++load_;
  boost::asio::post(*thread_, [this, task = std::move(task)] {
    task();
    if (--load_ == 0) load_.notify_all();
    wake_();
  });
}

}  // namespace joinery::storage

// Keeps a thread off one core for a while, without pinning it to any other.
//
// Schedulers like to wake a thread on its waker's core. A worker that lands there waits for the
// caller's time slice to end, which is longer than a whole run of a small network.
#pragma once

#include <sched.h>

namespace swath::platform {

inline int current_core() { return sched_getcpu(); }

class ScopedCoreAvoidance {
 public:
  // Does nothing if the thread may run nowhere else.
  explicit ScopedCoreAvoidance(int core) {
    if (core < 0 || sched_getaffinity(0, sizeof(before_), &before_) != 0) return;
    during_ = before_;
    CPU_CLR(core, &during_);
    is_active_ = sched_setaffinity(0, sizeof(during_), &during_) == 0;
  }

  // A change that someone else made in the meantime stands.
  ~ScopedCoreAvoidance() {
    cpu_set_t now;
    if (is_active_ && sched_getaffinity(0, sizeof(now), &now) == 0 && CPU_EQUAL(&now, &during_)) {
      sched_setaffinity(0, sizeof(before_), &before_);
    }
  }

  ScopedCoreAvoidance(const ScopedCoreAvoidance&) = delete;
  ScopedCoreAvoidance& operator=(const ScopedCoreAvoidance&) = delete;

 private:
  cpu_set_t before_{};
  cpu_set_t during_{};
  bool is_active_ = false;
};

}  // namespace swath::platform

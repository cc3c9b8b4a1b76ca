// Shares many tiny loops among OpenMP's threads, inside one parallel region. Without OpenMP, a
// team starts threads of its own.
//
// The calling thread runs plain sequential code while the others wait for its tasks. Handing
// those over makes no system call, and a thread that isn't running just takes none.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace anchorkit::cpu {

// A Team that is made directly has only the calling thread.
class Team {
 public:
  // Calls body(team) on this thread, and passes on what it or any task throws.
  template <class Body>
  static void run(int threads, const Body& body) {
    Team team;
#ifdef _OPENMP
#pragma omp parallel num_threads(threads)
    if (omp_get_thread_num() == 0) {
      team.size_ = omp_get_num_threads();
      team.lead([&] { body(team); });
    } else {
      team.follow(omp_get_thread_num());
    }
#else
    std::vector<std::thread> others;
    team.lead([&] {
      for (; team.size_ < threads; ++team.size_)
        others.emplace_back(&Team::follow, &team, team.size_);
      body(team);
    });
    for (std::thread& other : others) other.join();
#endif
    if (team.error_) std::rethrow_exception(team.error_);
  }

  int size() const { return size_; }

  // Calls work(task, worker) for each task, with worker < size(). Tasks must not use the team,
  // unless there is only one.
  template <class Work>
  void for_tasks(int tasks, const Work& work) {
    if (tasks <= 1 || size_ == 1) {
      for (int task = 0; task < tasks; ++task) work(task, 0);
      return;
    }
    tasks_ = tasks;
    work_ = &work;
    call_ = [](const void* f, int task, int worker) {
      (*static_cast<const Work*>(f))(task, worker);
    };
    unfinished_.store(tasks, std::memory_order_relaxed);
    unclaimed_.store(tasks, std::memory_order_release);
    work_until(0, [&] { return unfinished_.load() == 0; });
    if (error_) std::rethrow_exception(error_);
  }

  // Calls work(item, worker) for each item, in runs of at least `grain` neighbours.
  template <class Work>
  void for_each(int items, int grain, const Work& work) {
    const int tasks = std::clamp(items / grain, 1, 4 * size_);
    for_tasks(tasks, [&](int task, int worker) {
      const int end = share(items, task + 1, tasks);
      for (int item = share(items, task, tasks); item < end; ++item) work(item, worker);
    });
  }

  // Where the n-th of `parts` even shares begins.
  static int share(int items, int n, int parts) { return int64_t{items} * n / parts; }

 private:
  template <class Action>
  void lead(const Action& action) {
    guard(action);
    dismissed_ = true;
  }

  void follow(int worker) {
    work_until(worker, [&] { return dismissed_.load(); });
  }

  template <class Done>
  void work_until(int worker, const Done& done) {
    for (int idle = 0; !done();) {
      int left = unclaimed_.load();
      if (left > 0 && unclaimed_.compare_exchange_weak(left, left - 1)) {
        guard([&] { call_(work_, tasks_ - left, worker); });  // These hold until the task ends.
        --unfinished_;
        idle = 0;
      } else if (idle < kSpins) {
        ++idle;
      } else {
        std::this_thread::yield();
      }
    }
  }

  template <class Action>
  void guard(const Action& action) {
    try {
      action();
    } catch (...) {
      const std::lock_guard<std::mutex> lock(error_mutex_);
      error_ = std::current_exception();
    }
  }

  static constexpr int kSpins = 20000;

  alignas(64) std::atomic<int> unclaimed_{0};
  std::atomic<int> unfinished_{0};
  std::atomic<bool> dismissed_{false};
  int tasks_ = 0;
  const void* work_ = nullptr;
  void (*call_)(const void*, int, int) = nullptr;

  alignas(64) int size_ = 1;
  std::mutex error_mutex_;
  std::exception_ptr error_;
};

}  // namespace anchorkit::cpu

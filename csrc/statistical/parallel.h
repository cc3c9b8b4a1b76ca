// Shares long tasks among threads. Unlike cpu/team.h, no thread spins between two loops.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace anchorkit::statistical {

// Calls work(task, worker) for each task, with worker < threads. Passes on what a task throws.
template <class Work>
void for_tasks(size_t tasks, int threads, const Work& work) {
  std::atomic<size_t> next{0};
  const auto take_tasks = [&](int worker) {
    for (size_t task = next++; task < tasks; task = next++) work(task, worker);
  };
  std::vector<std::future<void>> others;  // Their destructors wait, should this thread throw.
  for (int worker = 1; worker < threads && size_t(worker) < tasks; ++worker) {
    others.push_back(std::async(std::launch::async, take_tasks, worker));
  }
  take_tasks(0);
  for (auto& other : others) other.get();
}

// Calls work(begin, end, worker) for runs of `grain` items, which don't depend on `threads`.
template <class Work>
void for_ranges(size_t items, size_t grain, int threads, const Work& work) {
  for_tasks((items + grain - 1) / grain, threads, [&](size_t task, int worker) {
    work(task * grain, std::min(items, (task + 1) * grain), worker);
  });
}

}  // namespace anchorkit::statistical

// Running work on several threads.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace wavegate {

// The cores that this process may run on.
std::vector<int> allowed_cores();
// For this thread, and those that it starts. False if the job has none of them.
bool keep_to_cores(const std::vector<int>& cores);

// Calls work(0) to work(count - 1), each on its own thread, and rethrows the first exception when all have ended.
void run_in_threads(size_t count, const std::function<void(size_t)>& work);

}  // namespace wavegate

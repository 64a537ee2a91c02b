// The CPU as a device: everything runs at once, on pinned cores.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>
#include <new>

#include "device/device.h"
#include "device/host_routines.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"

namespace wavegate {
namespace {

void pin_this_thread(std::span<const int> cores) {
    if (!keep_to_cores({cores.begin(), cores.end()})) throw NodeFault("cannot pin the worker to its cores");
}

class HostTurn final : public Turn {
public:
    explicit HostTurn(Enqueue batch) : batch_(std::move(batch)) {}

    std::optional<double> time(const Enqueue& before) override {
        before();
        const Stopwatch watch;
        batch_();
        return watch.nanoseconds();
    }

private:
    Enqueue batch_;
};

class CpuDevice final : public Device {
public:
    explicit CpuDevice(DeviceInfo info) : info_(std::move(info)) {
        for (const std::string& core : info_.lock_names) cores_.push_back(std::stoi(core.substr(std::strlen("cpu"))));
        pin_this_thread(cores_);
    }

    const DeviceInfo& info() const override { return info_; }
    std::string routine_compiler() const override { return host_routine_compiler(); }

    // Half of what is available: a comparison has a second worker, and running out would kill a process at random.
    int64_t free_bytes() override {
        int64_t available = info_.memory_bytes;
        std::ifstream file("/proc/meminfo");
        for (std::string label; file >> label;) {
            if (label == "MemAvailable:" && file >> available) available *= 1024;
        }
        if (const auto ceiling = parse_integer(read_first_line("/sys/fs/cgroup/memory.max"))) {
            available = std::min(available, *ceiling);
        }
        return available / 2;
    }

    void* allocate(int64_t bytes) override {
        void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED && bytes <= free_bytes()) throw std::bad_alloc();  // a limit on the process
        if (memory == MAP_FAILED) return nullptr;
        madvise(memory, bytes, MADV_HUGEPAGE);  // fewer faults, and less luck in where pages land in the cache
        sizes_[memory] = bytes;
        return memory;
    }

    void release(void* memory) noexcept override { munmap(memory, sizes_.extract(memory).mapped()); }
    void set_bytes(void* memory, int value, int64_t bytes) override { std::memset(memory, value, bytes); }
    void upload(void* memory, const void* from_host, int64_t bytes) override { std::memcpy(memory, from_host, bytes); }
    void download(void* to_host, const void* memory, int64_t bytes) override { std::memcpy(to_host, memory, bytes); }
    void synchronise() override {}

    void* stream() override { return nullptr; }
    wg_kernel* load(const CodeObject&, const std::string&) override {
        throw std::runtime_error("the CPU loads no kernels");
    }
    void launch(wg_kernel*, const wg_launch&) override { throw std::runtime_error("the CPU launches no kernels"); }
    std::unique_ptr<Turn> make_turn(Launch, Enqueue batch, double) override {
        return std::make_unique<HostTurn>(std::move(batch));
    }
    bool hold(const Enqueue& work, double) override {
        work();
        return true;
    }
    bool forks_without_joining(const Enqueue&) override { return false; }

protected:
    // Every core takes a part, so that an eviction reaches each one's own caches.
    void run_routine(Routine routine, const void* work, size_t, int64_t items) override {
        const int64_t parts = std::ssize(cores_);
        if (parts == 1) return run_routine_on_host(routine, work, 0, items);
        run_in_threads(parts, [&](size_t index) {
            const auto part = static_cast<int64_t>(index);
            pin_this_thread({&cores_[index], 1});
            run_routine_on_host(routine, work, items * part / parts, items * (part + 1) / parts);
        });
    }

private:
    DeviceInfo info_;
    std::vector<int> cores_;
    std::map<void*, int64_t> sizes_;
};

}  // namespace

std::unique_ptr<Device> open_cpu(const DeviceInfo& info) {
    return std::make_unique<CpuDevice>(info);
}

}  // namespace wavegate

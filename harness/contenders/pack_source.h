// A pack as a source of timings. Every call into the pack happens in a worker, so no fault of its own can end the run.
#pragma once

#include <map>
#include <mutex>

#include "contenders/timing_source.h"
#include "contenders/worker_command.h"
#include "support/clock.h"
#include "support/files.h"

namespace wavegate {

class Proofs;
class WorkerClient;

inline constexpr Seconds default_timeout{60};

// A built-in pack's name, or the path of a library or a Python file; empty for the target's built-in pack. Throws
// InputError.
fs::path find_pack(const std::string& name_or_path, const Target& target);

class PackSource final : public TimingSource {
public:
    // Throws InputError if the file is not a pack for this target. `variables` are set for its workers.
    PackSource(const fs::path& path, Target target, const Method& method = {}, Seconds timeout = default_timeout,
               std::map<std::string, std::string> variables = {});
    ~PackSource() override;

    std::string name() const override { return name_; }
    std::string identity() const override { return hash_; }
    // The pack's file, and then the others that its identity covers. None for Python, which may import more later.
    std::vector<fs::path> files() const { return files_; }
    std::vector<std::string> own_ops() const override { return own_ops_; }
    std::string chip() const override { return target_.chip; }
    Case describe(const Case& problem) override;
    Environment environment() const override { return environment_; }
    Offer offer(const Task& task) override;
    void build(const std::vector<BuildJob>& jobs, size_t processes, const OnBuilt& on_built) override;
    void preload(const DeviceInfo& device) override;
    std::unique_ptr<Session> start(const DeviceInfo& device) override;

private:
    std::unique_ptr<WorkerClient> start_worker(bool has_device = false);
    std::unique_ptr<WorkerClient> take_preloaded(const DeviceInfo& device);
    std::optional<Built> build_one(std::unique_ptr<WorkerClient>& worker, const BuildJob& job, bool wait);

    fs::path path_;
    Target target_;
    Method method_;
    Seconds timeout_;
    WorkerCommand command_;
    std::shared_ptr<Proofs> proofs_;
    Environment environment_;
    std::string name_, hash_;
    std::vector<fs::path> files_;
    std::vector<std::string> own_ops_;
    std::unique_ptr<WorkerClient> planner_;  // a worker with no device
    std::mutex preloaded_mutex_;
    std::multimap<std::string, std::unique_ptr<WorkerClient>> preloaded_;  // by device
};

}  // namespace wavegate

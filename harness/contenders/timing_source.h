// Where timings come from: a pack under a worker, an outside command, or a script in a test.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/case.h"
#include "model/device_info.h"
#include "model/failure.h"
#include "model/turn.h"

namespace wavegate {

// One fresh process on one device. Each call throws ContenderFailed if the contender has no time.
class Session {
public:
    virtual ~Session() = default;

    virtual Readied prepare(const Task& task, const std::string& config) = 0;
    virtual TurnTime turn(const Task& task, const std::string& config, int launches) = 0;
    // Like a turn, but it times the host, on that core. Only for a contender that was readied with a host time.
    virtual TurnTime host_turn(const Task& /*task*/, const std::string& /*config*/, int /*core*/) { return {}; }
    // Checks the output once more after the turns, and frees the contender.
    virtual void recheck(const Task& task, const std::string& config) = 0;
    // Frees a contender whose time will not be used.
    virtual void release(const Task& /*task*/, const std::string& /*config*/) {}
};

struct Offer {
    std::vector<std::string> configs;
    std::string default_config;
    std::optional<Failure> failure;
    // For a pack's own op: what its results are held to. Two packs that differ in it do not check the same thing.
    std::string check;

    bool has(const std::string& config) const { return std::ranges::find(configs, config) != configs.end(); }
};

struct BuildJob {
    Task task;
    std::string config;
};

struct Built {
    Code code;
    std::vector<std::string> code_objects;  // the path of each of code.kernels
    std::optional<Failure> failure;
    std::string unseen;  // why a launch may use more kernels than these
};

// Called from any thread, once for each job, roughly in their order. Returning false gives up the jobs not yet begun.
using OnBuilt = std::function<bool(size_t job, const Built& built)>;

// What a source has found out that its run should say.
struct Remarks {
    std::set<std::string> warnings, notes;
};

class TimingSource {
public:
    virtual ~TimingSource() = default;

    virtual std::string name() const = 0;
    // Differs between two sources that could run different code.
    virtual std::string identity() const = 0;
    // The versions of what it runs on, such as torch, beyond those that the device knows.
    virtual Environment environment() const { return {}; }
    // False where wavegate does not drive the device: each process then gives one sample, with no warm-up or controls.
    virtual bool drives_device() const { return true; }
    virtual Remarks remarks() const { return {}; }

    // The names of the ops that a pack defines, and the chip that it was loaded for.
    virtual std::vector<std::string> own_ops() const { return {}; }
    virtual std::string chip() const { return ""; }

    // These three need no device.
    // A case of a pack's own op, with its defaults and FLOPs. Throws InputError if its keys are not the op's.
    virtual Case describe(const Case& problem) { return problem; }
    virtual Offer offer(const Task& task) = 0;
    virtual void build(const std::vector<BuildJob>& jobs, size_t processes, const OnBuilt& on_built) = 0;

    // These two throw NodeFault if no process can be started on the device. Any thread may call them.
    // Does the part of a later start() that comes before the device is opened.
    virtual void preload(const DeviceInfo& /*device*/) {}
    virtual std::unique_ptr<Session> start(const DeviceInfo& device) = 0;
};

}  // namespace wavegate

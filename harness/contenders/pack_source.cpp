#include "contenders/pack_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <mutex>

#include "contenders/worker_client.h"
#include "contenders/worker_session.h"
#include "model/value_json.h"
#include "support/parallel.h"
#include "support/places.h"
#include "support/text.h"

namespace wavegate {
namespace {

std::string with_output(const Failure& failure) {
    return failure.output.empty() ? failure.reason : fmt::format("{}\n{}", failure.reason, trim(failure.output));
}

NodeFault cannot_open(const DeviceInfo& device, const Failure& failure) {
    return NodeFault(fmt::format("{} cannot be opened: {}", device.name, with_output(failure)));
}

// Many jobs share a kernel. One that another process is compiling goes to the back, to be waited for only then.
class BuildQueue {
public:
    struct Ticket {
        size_t job;
        bool wait;
    };

    explicit BuildQueue(size_t jobs) {
        for (size_t job = 0; job < jobs; ++job) tickets_.push_back({job, false});
    }

    std::optional<Ticket> take() {
        const std::scoped_lock lock(mutex_);
        if (closed_ || tickets_.empty()) return std::nullopt;
        const Ticket ticket = tickets_.front();
        tickets_.pop_front();
        return ticket;
    }

    void put_back(size_t job, size_t distance) {
        const std::scoped_lock lock(mutex_);
        const bool nothing_else = tickets_.size() <= distance;
        tickets_.insert(nothing_else ? tickets_.end() : tickets_.begin() + static_cast<ptrdiff_t>(distance),
                        {job, nothing_else});
    }

    void close() {
        const std::scoped_lock lock(mutex_);
        closed_ = true;
    }

private:
    std::mutex mutex_;
    std::deque<Ticket> tickets_;
    bool closed_ = false;
};

}  // namespace

fs::path find_pack(const std::string& name_or_path, const Target& target) {
    const std::string wanted = name_or_path.empty() ? (target.backend == "cpu" ? "cpu" : "gpu") : name_or_path;
    // A Python pack's file has a suffix, or it would hide the library that it is named after.
    std::map<std::string, fs::path> builtin;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(support_folder() / "packs", ignored)) {
        const std::string file = entry.path().filename();
        if (file.ends_with(".so") || file.ends_with("_pack.py"))
            builtin[file.substr(0, std::min(file.rfind("_pack.py"), file.rfind('.')))] = entry;
    }
    if (builtin.contains(wanted)) return builtin.at(wanted);
    if (fs::is_regular_file(wanted)) return fs::absolute(wanted);
    std::vector<std::string> names;
    names.reserve(builtin.size());
    for (const auto& [name, path] : builtin) names.push_back(name);
    throw InputError(
        fmt::format("{}: there is no such pack; give the path of a shared library or a Python file, or one of: {}",
                    wanted, join(names, ", ")));
}

PackSource::PackSource(const fs::path& path, Target target, const Method& method, Seconds timeout,
                       std::map<std::string, std::string> variables)
    : path_(fs::absolute(path)),
      target_(std::move(target)),
      method_(method),
      timeout_(timeout),
      command_(path_, target_, std::move(variables)),
      proofs_(std::make_shared<Proofs>(target_.chip)) {
    try {
        planner_ = start_worker();
    } catch (const ContenderFailed& failed) {
        throw InputError(fmt::format("{}: the pack fails as it loads: {}", path.string(), with_output(failed.failure)));
    }
}

PackSource::~PackSource() = default;

std::unique_ptr<WorkerClient> PackSource::start_worker(bool has_device) {
    auto worker = std::make_unique<WorkerClient>(timeout_, command_);
    Json request;
    request["path"] = path_.string();
    request["target"] = target_;
    request["has_device"] = has_device;
    const Json reply = worker->ask("load", std::move(request));
    if (hash_.empty()) {
        name_ = reply.at("name");
        hash_ = reply.at("hash");
        own_ops_ = reply.at("ops");
        environment_ = reply.at("environment").get<Environment>();
        for (const Json& file : reply.at("files")) files_.emplace_back(file.get<std::string>());
    }
    if (reply.at("hash") != hash_)
        throw InputError(path_.string() + ": the pack was rebuilt while it was being timed; start again");
    const std::vector<std::string> backends = split(reply.at("backends").get<std::string>(), ',');
    if (std::ranges::none_of(backends, [&](const std::string& backend) { return trim(backend) == target_.backend; })) {
        throw InputError(fmt::format("{}: the pack runs on {}, not on {}; choose another --device or --pack",
                                     path_.string(), join(backends, " and "), target_.backend));
    }
    return worker;
}

Case PackSource::describe(const Case& problem) {
    try {
        if (!planner_) planner_ = start_worker();
        const Json reply = planner_->ask("describe", contender_request(problem, ""));
        return {reply.at("id"),    reply.at("fields"), reply.at("brief"),
                reply.at("flops"), reply.at("bytes"),  reply.at("unsupported")};
    } catch (const ContenderFailed& failed) {
        // Its offer will fail in the same way, and give the verdict.
        if (failed.failure.ended_process) planner_.reset();
        Case refused = problem;
        refused.unsupported = failed.failure.reason;
        return refused;
    }
}

Offer PackSource::offer(const Task& task) {
    try {
        if (!planner_) planner_ = start_worker();
        const Json reply = planner_->ask("offer", contender_request(task, ""));
        return {reply.at("configs"), reply.at("default"), std::nullopt, reply.at("check")};
    } catch (const ContenderFailed& failed) {
        if (failed.failure.ended_process) planner_.reset();
        return {.failure = failed.failure};
    }
}

std::optional<Built> PackSource::build_one(std::unique_ptr<WorkerClient>& worker, const BuildJob& job, bool wait) {
    try {
        if (!worker) worker = start_worker();
        Json request = contender_request(job.task, job.config);
        request["wait"] = wait;
        const Json reply = worker->ask("build", std::move(request));
        if (!reply.contains("code")) return std::nullopt;
        return Built{reply.at("code"), reply.at("code_objects"), std::nullopt, reply.at("unseen")};
    } catch (const ContenderFailed& failed) {
        if (failed.failure.ended_process) worker.reset();
        return Built{.failure = failed.failure};
    }
}

void PackSource::build(const std::vector<BuildJob>& jobs, size_t processes, const OnBuilt& on_built) {
    BuildQueue queue(jobs.size());
    run_in_threads(std::min(processes, jobs.size()), [&](size_t) {
        std::unique_ptr<WorkerClient> worker;
        while (const auto ticket = queue.take()) {
            const auto built = build_one(worker, jobs[ticket->job], ticket->wait);
            if (!built) {
                queue.put_back(ticket->job, 16 * processes);
            } else if (!on_built(ticket->job, *built)) {
                queue.close();
            }
        }
    });
}

void PackSource::preload(const DeviceInfo& device) {
    try {
        auto worker = start_worker(true);
        const std::scoped_lock lock(preloaded_mutex_);
        preloaded_.emplace(device.name, std::move(worker));
    } catch (const ContenderFailed& failed) {
        throw cannot_open(device, failed.failure);
    }
}

std::unique_ptr<WorkerClient> PackSource::take_preloaded(const DeviceInfo& device) {
    const std::scoped_lock lock(preloaded_mutex_);
    auto found = preloaded_.extract(device.name);
    return found ? std::move(found.mapped()) : nullptr;
}

std::unique_ptr<Session> PackSource::start(const DeviceInfo& device) {
    try {
        auto worker = take_preloaded(device);
        if (!worker) worker = start_worker(true);
        Json request;
        request["device"] = device;
        request["method"] = method_;
        worker->ask("open", std::move(request));
        return std::make_unique<WorkerSession>(std::move(worker), proofs_);
    } catch (const ContenderFailed& failed) {
        throw cannot_open(device, failed.failure);
    }
}

}  // namespace wavegate

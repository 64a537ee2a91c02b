#include "worker/runner.h"

#include <algorithm>
#include <utility>

#include "support/parallel.h"
#include "worker/interpreter.h"

namespace wavegate {
namespace {

// Enough for a rotation, and little enough that several workers share a small card.
int64_t arena_bytes(const DeviceInfo& info) {
    return std::min(std::max(int64_t{1} << 30U, 4 * info.last_cache_bytes), info.memory_bytes / 32);
}

}  // namespace

Runner::Runner(Pack& pack, const DeviceInfo& info, const Method& method, Patiently patiently)
    : pack_(pack),
      method_(method),
      patiently_(std::move(patiently)),
      device_(info.is_cpu() ? open_cpu(info) : open_gpu(info, pack.cache())),
      pool_(*device_),
      ballast_(*device_, pool_) {
    // With one copy of each tensor nothing depends on its place, and a sanitizer wants an allocation for each.
    if (!info.is_cpu() && !method.warm_cache) pool_.reserve_arena(arena_bytes(info));
    pack_.attach(*device_);
    if (const Interpreter* interpreter = pack.library().interpreter) interpreter->open(info.name, device_->stream());
}

Readied Runner::prepare(const std::string& id, const std::string& config, const Earlier& earlier) {
    if (is_control(id)) return prepare_control(id);
    move_to_case(id);
    PackPlan plan = pack_.prepare(problem_, config);
    if (!data_)
        patiently_([&] { data_.emplace(*device_, pool_, pack_.op_of(problem_), problem_, method_, patiently_); });
    data_->right_outputs().insert(earlier.right_outputs.begin(), earlier.right_outputs.end());
    auto candidate =
        std::make_unique<Candidate>(Candidate::Setting{*device_, pool_, ballast_, pack_, *data_, patiently_},
                                    std::move(plan), method_, earlier.proved_ns);
    return (candidates_[config] = std::move(candidate))->readied();
}

TurnTime Runner::turn(const std::string& id, const std::string& config, int launches) {
    return is_control(id) ? controls_.at(id).time(launches) : candidates_.at(config)->turn(launches);
}

TurnTime Runner::host_turn(const std::string& config, int core) {
    const std::vector<int> usual = allowed_cores();
    keep_to_cores({core});
    const TurnTime turn = candidates_.at(config)->host_turn();
    keep_to_cores(usual);
    return turn;
}

void Runner::recheck(const std::string& id, const std::string& config, const Earlier& earlier) {
    if (is_control(id)) return;
    data_.value().right_outputs().insert(earlier.right_outputs.begin(), earlier.right_outputs.end());
    std::exchange(candidates_.at(config), nullptr)->recheck(earlier.is_proved);
}

Readied Runner::prepare_control(const std::string& id) {
    if (!controls_.contains(id)) {
        // Always with a cold cache, so that one baseline of the controls serves warm runs too.
        const auto launches = [this, id](int count) {
            for (int i = 0; i < count; ++i) ballast_.run_control(id);
        };
        launches(1);
        device_->synchronise();
        controls_.try_emplace(id, *device_, ballast_,
                              Method{.launch = method_.launch, .rest = method_.rest, .detail = method_.detail},
                              launches);
    }
    const TurnTimer& timer = controls_.at(id);
    return {timer.rough_ns(), timer.method(), {.compiler = device_->routine_compiler()}};
}

void Runner::move_to_case(const std::string& id) {
    if (id == problem_.id) return;
    device_->synchronise();  // a stray kernel must not write to memory that the next case gets
    candidates_.clear();
    data_.reset();
    problem_ = {};
    problem_ = pack_.case_of(id);
}

}  // namespace wavegate

// A source of timings that follows a script. It has no clock, so tests of noise are seeded and quick.
#pragma once

#include <atomic>
#include <cmath>
#include <functional>
#include <map>
#include <random>

#include "contenders/timing_source.h"
#include "ops/cases.h"
#include "support/error.h"

namespace wavegate::testing {

// What the script knows when it is asked for a time.
struct Moment {
    const std::string& id;  // of a case or a control
    const std::string& config;
    int process;    // counts this source's processes from 0
    int turn;       // of this contender in this process; -1 while it is being prepared
    double age_ns;  // how long this process has kept the device busy
};

class ScriptedSource final : public TimingSource {
public:
    // The true time of one launch. It may throw ContenderFailed.
    std::function<double(const Moment&)> time_ns = [](const Moment&) { return 100'000.0; };
    // Standard deviations of the logarithm of time: from turn to turn, and for each case from process to process.
    double noise_within = 0, noise_between = 0;
    unsigned seed = 1;

    std::vector<std::string> configs{"plain"};  // the first is the default
    std::function<std::optional<Failure>(const BuildJob&)> build_failure = [](const BuildJob&) { return std::nullopt; };
    std::string pack = "scripted";
    Method method = parse_method("graph/cold/rest=1");
    Code code{"source-1", "binary-1", "clang 1"};

    double host_ns = 0;
    double slow_wake_ups = 0;        // the share of host times that come out 40 % longer
    std::optional<Code> built_code;  // where building shows less of it than preparing does

    std::atomic<int> processes{0};
    std::atomic<int> turns{0};  // of cases, not controls

    std::string name() const override { return pack; }
    std::string identity() const override { return code.binary; }
    Offer offer(const Task&) override { return {configs, configs.front()}; }

    void build(const std::vector<BuildJob>& jobs, size_t, const OnBuilt& on_built) override {
        for (size_t i = 0;
             i < jobs.size() && on_built(i, {.code = built_code.value_or(code), .failure = build_failure(jobs[i])});)
            ++i;
    }

    std::unique_ptr<Session> start(const DeviceInfo&) override { return std::make_unique<Process>(*this, processes++); }

private:
    class Process final : public Session {
    public:
        Process(ScriptedSource& source, int number)
            : source_(source), number_(number), random_((source.seed * 100'003) + number) {}

        Readied prepare(const Task& task, const std::string& config) override {
            if (task.id != case_id_) bias_ = source_.noise_between * normal_(random_);
            case_id_ = task.id;
            turns_[config] = 0;
            const Code built = is_control(task.id) ? Code{.compiler = source_.code.compiler} : source_.code;
            return {source_.time_ns({task.id, config, number_, -1, age_ns_}), source_.method, built, true,
                    host_turn(task, config, 0).time_ns};
        }

        TurnTime host_turn(const Task&, const std::string&, int) override {
            const bool is_slow =
                source_.slow_wake_ups > 0 && std::bernoulli_distribution(source_.slow_wake_ups)(random_);
            const double time = source_.host_ns * (is_slow ? 1.4 : 1);
            return {time, 20 * time};
        }

        TurnTime turn(const Task& task, const std::string& config, int launches) override {
            const double time = source_.time_ns({task.id, config, number_, turns_[config]++, age_ns_}) *
                                std::exp(bias_ + (source_.noise_within * normal_(random_)));
            const double elapsed = std::max(2 * time * launches, 1e5);
            age_ns_ += elapsed;
            source_.turns += is_control(task.id) ? 0 : 1;
            return {time, elapsed};
        }

        void recheck(const Task&, const std::string&) override {}

    private:
        ScriptedSource& source_;
        int number_;
        std::mt19937 random_;
        std::normal_distribution<double> normal_;
        std::string case_id_;
        std::map<std::string, int> turns_;
        double bias_ = 0, age_ns_ = 0;
    };
};

// A card that takes no lock and has no peak rate.
inline DeviceInfo scripted_device(const std::string& chip = "gfx942", int units = 304,
                                  const std::string& model = "AMD Instinct MI300X") {
    return {.name = "hip:0",
            .target = {.backend = "hip", .chip = chip, .compute_units = units},
            .model = model,
            .environment = {{"node", "one"}, {"driver", "6.2"}, {"runtime", "6.2"}}};
}

// Cases that differ only in m.
inline Case numbered_case(int m) {
    return make_case({{"op", "gemm"}, {"dtype", "f16"}, {"m", std::to_string(m)}, {"n", "64"}, {"k", "64"}});
}

}  // namespace wavegate::testing

#include "measure/round.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <map>
#include <numeric>

#include "support/error.h"
#include "support/parallel.h"
#include "verdict/bounds.h"
#include "verdict/judge.h"
#include "verdict/statistics.h"

namespace wavegate {
namespace {

// Idle devices have been seen to run 28 % slow for their first 150 ms.
constexpr double least_warm_up_ns = 200e6;
constexpr double most_warm_up_ns = 1000e6;
constexpr int most_plans_when_noisy = 8;
constexpr double slow_wake_up = 0.4;  // each time a process wakes, its core may be this much slower
constexpr int most_host_turns = 24;
constexpr double most_host_turns_ns = 100e6;

bool is_still_speeding_up(std::span<const double> times) {
    constexpr size_t window = 8;
    return times.size() >= 2 * window &&
           median(times.last(window)) < 0.98 * median(times.last(2 * window).first(window));
}

// The best turn alone would favour the side that had one lucky moment.
double mean_of_uninterrupted(std::vector<double> times) {
    std::erase_if(times, [best = std::ranges::min(times)](double time) { return time > 2 * best; });
    return mean(times);
}

bool is_host_rise_in_doubt(const TurnSeries& head, const TurnSeries& base, const TurnPlan& plan, int turns_taken) {
    const double head_ns = head.readied.host_ns;
    const double base_ns = base.readied.host_ns;
    if (head.failure || base.failure || std::min(head_ns, base_ns) <= 0) return false;
    const auto in_limits = [&](double from, double to) {
        return (to - from) / host_allowance_ns(from, plan.host_limit);
    };
    const double noise = 1 + (slow_wake_up / (turns_taken < plan.least_host_turns ? 1 : std::sqrt(turns_taken)));
    if (turns_taken >= 6 && in_limits(base_ns, head_ns / noise) > 1) return false;
    // Slow moments of the base can hide a rise. That matters unless a launch is nothing beside its kernel.
    return in_limits(base_ns, head_ns) > 0.5 ||
           (head.readied.rough_ns < 1e6 && in_limits(base_ns / noise, head_ns) > 1);
}

}  // namespace

// One attempt at a case, which is abandoned if a process dies.
class Round::Attempt {
public:
    struct ProcessEnded {};

    Attempt(Round& round, const Task& task, std::span<const Contender> contenders, std::vector<TurnSeries>& results)
        : round_(round), task_(task), contenders_(contenders), results_(results) {}

    void run(const TurnPlan& plan) {
        for (const size_t i : in_starting_order()) {
            attempt(
                i, [&](Session& session) { results_[i] = {.readied = session.prepare(task_, contenders_[i].config)}; });
        }
        if (plan.after_cycle) plan.after_cycle(results_);
        choose_launches();
        take_turns(plan);
        for (const auto& [head, base] : plan.rivals) take_host_turns(head, base, plan);
        for (size_t i = 0; i < results_.size(); ++i) {
            if (results_[i].failure) continue;
            attempt(i, [&](Session& session) {
                if (results_[i].retired) return session.release(task_, contenders_[i].config);
                session.recheck(task_, contenders_[i].config);
                if (!process_time(results_[i].samples))
                    throw ContenderFailed(Verdict::Crashed, "no turn gave a time above 0");
            });
        }
    }

private:
    std::vector<size_t> running() const {
        std::vector<size_t> indices;
        for (size_t i = 0; i < results_.size(); ++i) {
            if (!results_[i].failure && !results_[i].retired) indices.push_back(i);
        }
        return indices;
    }

    // Whichever process allocates first gets other memory, which is worth up to 4 % on some memory-bound cases.
    std::vector<size_t> in_starting_order() const {
        std::vector<size_t> indices;
        for (size_t step = 0; step < round_.sources_.size(); ++step) {
            for (const size_t i : running()) {
                if (contenders_[i].source == round_.source_at(step)) indices.push_back(i);
            }
        }
        return indices;
    }

    void attempt(size_t i, const std::function<void(Session&)>& step) {
        std::unique_ptr<Session>& session = round_.sessions_[contenders_[i].source];
        try {
            step(*session);
        } catch (const ContenderFailed& failed) {
            results_[i].failure = failed.failure;
            results_[i].samples.clear();
            if (!failed.failure.ended_process) return;
            session.reset();
            throw ProcessEnded{};
        }
    }

    // A turn's fixed cost must weigh the same on close rivals, so they share one count.
    void choose_launches() {
        double fastest = INFINITY;
        for (const size_t i : running()) fastest = std::min(fastest, results_[i].readied.rough_ns);
        for (const size_t i : running()) {
            const double own = results_[i].readied.rough_ns;
            const int chosen = launches_for(own < 4 * fastest ? fastest : own);
            results_[i].launches = contenders_[i].launches > 0 ? contenders_[i].launches : chosen;
        }
    }

    bool has_enough_turns(const TurnPlan& plan, int cycles, double seconds_each) const {
        // Kernels that take seconds need no more than three turns.
        if (cycles < (seconds_each > 1 ? std::min(plan.least_cycles, 3) : plan.least_cycles)) return false;
        if (cycles < plan.most_cycles && seconds_each < plan.seconds) return false;
        if (cycles / most_plans_when_noisy >= plan.most_cycles || seconds_each >= plan.most_seconds) return true;
        return std::ranges::all_of(running(), [&](size_t i) {
            const Readied& readied = results_[i].readied;
            const double limit = plan.limit.fraction + (plan.limit.ns / readied.rough_ns);
            return process_error(results_[i].samples) <=
                   plan.error_in_limits * resolvable_limit(limit, readied.rough_ns, readied.method);
        });
    }

    void take_turns(const TurnPlan& plan) {
        double seconds_each = 0;
        for (int cycle = 0; !has_enough_turns(plan, cycle, seconds_each); ++cycle) {
            std::vector<size_t> order = running();
            if (order.empty()) return;
            std::ranges::shuffle(order, round_.random_);
            for (const size_t i : order) {
                attempt(i, [&](Session& session) {
                    const TurnTime turn = session.turn(task_, contenders_[i].config, results_[i].launches);
                    results_[i].samples.push_back(turn.time_ns);
                    seconds_each += turn.elapsed_ns * 1e-9 / static_cast<double>(order.size());
                });
            }
            if (plan.after_cycle && !plan.after_cycle(results_)) return;
        }
    }

    void take_host_turns(size_t head, size_t base, const TurnPlan& plan) {
        double elapsed_ns = 0;
        for (int taken = 1; taken < most_host_turns && elapsed_ns < most_host_turns_ns; ++taken) {
            if (!is_host_rise_in_doubt(results_[head], results_[base], plan, taken)) return;
            for (const size_t i : {head, base}) {
                attempt(i, [&](Session& session) {
                    double& host_ns = results_[i].readied.host_ns;
                    std::vector<double>& times = host_times_.try_emplace(i, 1, host_ns).first->second;
                    const TurnTime turn = session.host_turn(task_, contenders_[i].config);
                    times.push_back(turn.time_ns);
                    host_ns = mean_of_uninterrupted(times);
                    elapsed_ns += turn.elapsed_ns;
                });
            }
        }
    }

    Round& round_;
    const Task& task_;
    std::span<const Contender> contenders_;
    std::vector<TurnSeries>& results_;
    std::map<size_t, std::vector<double>> host_times_;  // by contender
};

TurnPlan default_turn_plan(const DeviceInfo& device, bool in_turns) {
    if (!device.is_cpu()) return {5, 16, in_turns ? 0.012 : 0.006};
    return in_turns ? TurnPlan{9, 32, 0.1} : TurnPlan{5, 16, 0.025};
}

Round::Round(std::vector<TimingSource*> sources, DeviceInfo device, int number)
    : sources_(std::move(sources)),
      device_(std::move(device)),
      number_(number),
      random_(number),
      sessions_(sources_.size()) {}

// A process takes a tenth of a second to give up a GPU.
Round::~Round() {
    try {
        run_in_threads(sessions_.size(), [&](size_t i) { sessions_[i].reset(); });
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): with no room for threads, they end one by one
    }
}

std::vector<TurnSeries> Round::time(const Task& task, std::span<const Contender> contenders, const TurnPlan& plan) {
    const bool driven =
        std::ranges::all_of(contenders, [&](const Contender& one) { return sources_[one.source]->drives_device(); });
    std::vector<TurnSeries> results = time_with_restarts(task, contenders, driven ? plan : TurnPlan{});
    if (is_control(task.id)) {
        const std::optional<Failure>& failure = results.front().failure;
        if (failure) throw NodeFault(fmt::format("{} fails on {}: {}", task.id, device_.name, failure->reason));
    } else if (driven) {
        watch_for_lasting_fault(task, contenders, results);
    }
    return results;
}

std::vector<TurnSeries> Round::time_with_restarts(const Task& task, std::span<const Contender> contenders,
                                                  const TurnPlan& plan) {
    std::vector<TurnSeries> results(contenders.size());
    // Each abandoned heat leaves one more contender failed, so this ends.
    while (!std::ranges::all_of(results, [](const TurnSeries& timed) { return timed.failure.has_value(); })) {
        start_sessions();
        try {
            Attempt(*this, task, contenders, results).run(plan);
            break;
        } catch (const Attempt::ProcessEnded&) {
            for (TurnSeries& timed : results) timed = {.failure = std::move(timed.failure)};
        }
    }
    return results;
}

// The processes load together, and open the device in order, since that decides where their memory lies. A GPU warms up
// meanwhile.
void Round::start_sessions() {
    std::vector<TimingSource*> starting;
    for (size_t i = 0; i < sources_.size(); ++i) {
        if (sources_[i] && !sessions_[i]) starting.push_back(sources_[i]);
    }
    if (starting.size() > 1) run_in_threads(starting.size(), [&](size_t i) { starting[i]->preload(device_); });

    Session* first = nullptr;
    std::future<void> warming;
    for (size_t step = 0; step < sources_.size(); ++step) {
        const size_t i = source_at(step);
        if (sessions_[i] || !sources_[i]) continue;
        sessions_[i] = sources_[i]->start(device_);
        if (first || !sources_[i]->drives_device()) continue;
        first = sessions_[i].get();
        warming =
            std::async(device_.is_cpu() ? std::launch::deferred : std::launch::async, [=, this] { warm_up(*first); });
    }
    if (first) warming.get();
}

// This also shows that the device works, so that what fails afterwards is the pack's doing.
void Round::warm_up(Session& session) const {
    const Task control(arithmetic_control);
    try {
        const int launches = 4 * launches_for(session.prepare(control, "").rough_ns);
        std::vector<double> times;
        double elapsed = 0;
        while (elapsed < least_warm_up_ns || (elapsed < most_warm_up_ns && is_still_speeding_up(times))) {
            const TurnTime turn = session.turn(control, "", std::min(launches, most_launches));
            times.push_back(turn.time_ns);
            elapsed += turn.elapsed_ns;
        }
    } catch (const ContenderFailed& failed) {
        throw NodeFault(fmt::format("{} fails on {}: {}", control.id, device_.name, failed.what()));
    }
}

void Round::watch_for_lasting_fault(const Task& task, std::span<const Contender> contenders,
                                    const std::vector<TurnSeries>& results) {
    constexpr int suspicious_run = 3;
    const auto good = std::ranges::find_if(results, [](const TurnSeries& timed) { return !timed.failure; });
    if (good != results.end()) {
        last_good_.emplace(task, contenders[good - results.begin()]);
        failures_in_a_row_ = 0;
        return;
    }
    const bool broken =
        std::ranges::any_of(results, [](const TurnSeries& timed) { return is_broken(timed.failure->verdict); });
    if (!broken || ++failures_in_a_row_ % suspicious_run != 0 || !last_good_) return;
    const auto& [good_task, good_contender] = *last_good_;
    if (const auto failure = time_with_restarts(good_task, {&good_contender, 1}, TurnPlan{}).front().failure) {
        throw NodeFault(fmt::format("every launch on {} now fails, even {}, which ran before: {}", device_.name,
                                    good_task.id, failure->reason));
    }
}

}  // namespace wavegate

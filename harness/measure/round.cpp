#include "measure/round.h"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <future>
#include <numeric>
#include <set>

#include "measure/host_turns.h"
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

bool is_still_speeding_up(std::span<const double> times) {
    constexpr size_t window = 8;
    return times.size() >= 2 * window &&
           median(times.last(window)) < 0.98 * median(times.last(2 * window).first(window));
}

double limit_of(const Readied& readied, const TurnPlan& plan) {
    return resolvable_limit(plan.limit.fraction + (plan.limit.ns / readied.rough_ns), readied.rough_ns, readied.method);
}

bool is_close_call(const TurnSeries& head, const TurnSeries& base, const TurnPlan& plan) {
    const std::optional<double> head_ns = process_time(head.samples);
    const std::optional<double> base_ns = process_time(base.samples);
    if (!head_ns || !base_ns) return false;
    const double limits = std::abs(std::log(*head_ns / *base_ns)) / limit_of(base.readied, plan);
    return limits > 0.5 && limits < 2;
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
        if (plan.looks_closer) look_closer(plan);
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
            return process_error(results_[i].samples) <= plan.error_in_limits * limit_of(results_[i].readied, plan);
        });
    }

    void take_turns(const TurnPlan& plan) {
        for (; !has_enough_turns(plan, cycles_, seconds_each_); ++cycles_) {
            std::vector<size_t> order = running();
            if (order.empty()) return;
            std::ranges::shuffle(order, round_.random_);
            for (const size_t i : order) {
                attempt(i, [&](Session& session) {
                    const TurnTime turn = session.turn(task_, contenders_[i].config, results_[i].launches);
                    results_[i].samples.push_back(turn.time_ns);
                    seconds_each_ += turn.elapsed_ns * 1e-9 / static_cast<double>(order.size());
                });
            }
            if (plan.after_cycle && !plan.after_cycle(results_)) return;
        }
    }

    void look_closer(TurnPlan plan) {
        const auto is_close = [&](const auto& pair) {
            return is_close_call(results_[pair.first], results_[pair.second], plan);
        };
        if (std::ranges::none_of(plan.rivals, is_close)) return;
        plan.error_in_limits /= 2;
        take_turns(plan);
    }

    void take_host_turns(size_t head, size_t base, const TurnPlan& plan) {
        const auto has_host_time = [&](size_t i) { return !results_[i].failure && results_[i].readied.host_ns > 0; };
        if (!has_host_time(head) || !has_host_time(base) || (host_timed_.contains(head) && host_timed_.contains(base)))
            return;
        HostTurns turns(results_[head].readied, results_[base].readied, plan.host_limit, plan.least_host_turns);
        // A core can stay slow for many turns, so both sides get the one that this thread leaves idle meanwhile.
        const int core = sched_getcpu();
        const auto take = [&](size_t i) {
            TurnTime turn;
            attempt(i, [&](Session& session) { turn = session.host_turn(task_, contenders_[i].config, core); });
            return turn;
        };
        while (turns.wants_more()) {
            const TurnTime of_head = take(head);
            const TurnTime of_base = take(base);
            if (!is_valid_time(of_head.time_ns) || !is_valid_time(of_base.time_ns)) return;
            turns.add(of_head, of_base);
        }
        // A contender that is in two pairs keeps the figure that the first gave it.
        double& head_ns = results_[head].readied.host_ns;
        double& base_ns = results_[base].readied.host_ns;
        if (!host_timed_.contains(base))
            base_ns = host_timed_.contains(head) ? head_ns / turns.ratio() : turns.base_ns();
        head_ns = base_ns * turns.ratio();
        host_timed_.insert({head, base});
    }

    Round& round_;
    const Task& task_;
    std::span<const Contender> contenders_;
    std::vector<TurnSeries>& results_;
    int cycles_ = 0;
    double seconds_each_ = 0;
    std::set<size_t> host_timed_;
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

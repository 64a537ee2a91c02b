// One fresh process for each source on one device, and the one act that every command is built from: time these
// contenders in turns on this case.
#pragma once

#include <cmath>
#include <random>
#include <span>

#include "contenders/timing_source.h"
#include "model/limit.h"

namespace wavegate {

struct Contender {
    size_t source = 0;
    std::string config;
    int launches = 0;  // per turn; 0 to choose from its speed
};

struct TurnSeries {
    std::optional<Failure> failure;
    Readied readied;
    int launches = 0;
    std::vector<double> samples;
    bool retired = false;  // it takes no more turns, and its output is not checked again
};

// A cycle gives every contender one turn. Cycles go on until the contenders have had `seconds` each on average.
struct TurnPlan {
    int least_cycles = 1, most_cycles = 1;
    double seconds = 0;
    // Also called before the first cycle. It may retire contenders, and ends the turns by returning false.
    std::function<bool(std::span<TurnSeries>)> after_cycle;
    // While the error of a contender's time is over this share of its limit, cycles go on up to eight times
    // `most_cycles`, or for this long.
    double error_in_limits = INFINITY, most_seconds = 0;
    Limit limit;
    // Each contender that will be judged against another, with that base.
    std::vector<std::pair<size_t, size_t>> rivals;
    bool looks_closer = false;  // where rivals are about a limit apart, cycles go on to half the error
    Limit host_limit;
    int least_host_turns = 1;  // wherever slow wake-ups could hide a rise
};

TurnPlan default_turn_plan(const DeviceInfo& device, bool in_turns);

class Round {
public:
    // Successive numbers reverse the order in which the sources' processes start and allocate, and seed the order of
    // turns. A source that this round does not use may be null.
    Round(std::vector<TimingSource*> sources, DeviceInfo device, int number);
    Round(Round&&) = default;
    ~Round();

    int number() const { return number_; }

    // One result for each contender. After a crash the others start again in a new process. Throws NodeFault if the
    // device no longer runs what it ran before.
    std::vector<TurnSeries> time(const Task& task, std::span<const Contender> contenders, const TurnPlan& plan);

private:
    class Attempt;

    size_t source_at(size_t step) const { return number_ % 2 == 0 ? sources_.size() - 1 - step : step; }
    void start_sessions();
    void warm_up(Session& session) const;
    std::vector<TurnSeries> time_with_restarts(const Task& task, std::span<const Contender> contenders,
                                               const TurnPlan& plan);
    void watch_for_lasting_fault(const Task& task, std::span<const Contender> contenders,
                                 const std::vector<TurnSeries>& results);

    std::vector<TimingSource*> sources_;
    DeviceInfo device_;
    int number_;
    std::mt19937 random_;
    std::vector<std::unique_ptr<Session>> sessions_;
    std::optional<std::pair<Task, Contender>> last_good_;
    int failures_in_a_row_ = 0;
};

}  // namespace wavegate

#include "verdict/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/text.h"
#include "verdict/bounds.h"
#include "verdict/statistics.h"

namespace wavegate {
namespace {

// What the timings say, before any debt is added.
struct Finding {
    Estimate estimate;
    PairedTimes paired;  // empty against a stored timing
};

// A pair of processes in each order cannot show its own bias. The scatter of its turns, and of the other cases,
// stands in.
Estimate estimate_of_screening(const Measurement& measurement, const PairedTimes& paired, double scatter) {
    double variance = 0;
    double freedom = 0;
    for (size_t round = 0; round < paired.differences.size(); ++round) {
        const std::vector<double>& ours = measurement.samples[round];
        const std::vector<double>& theirs = measurement.baseline_samples[round];
        std::vector<double> ratios(std::min(ours.size(), theirs.size()));
        for (size_t i = 0; i < ratios.size(); ++i) ratios[i] = ours[i] / theirs[i];
        const auto pairs = static_cast<double>(ratios.size());
        // The robust error overlooks a second speed, and the other one overlooks turns that are far out.
        const double robust_error = robust_deviation(ratios) / median(ratios) / std::sqrt(pairs);
        variance += std::pow(std::max(robust_error, process_error(ratios)), 2);
        freedom += pairs - 1;
    }
    const double error = std::sqrt(variance) / static_cast<double>(paired.differences.size());
    return {mean(paired.differences), std::max(scatter, error), freedom};
}

Finding find_change(const Measurement& measurement, const Judging& judging) {
    if (!judging.in_turns) {
        const double change = std::log(*measurement.time_ns / measurement.baseline->time_ns);
        if (judging.look == Look::Last && is_thin(measurement)) return {{.change = change}};
        Estimate estimate = estimate_against(log_times_without_strays(measurement.samples), *measurement.baseline);
        estimate.change = change;  // of the two times that are shown
        return {estimate};
    }
    PairedTimes paired = pair_times(measurement, judging.strays, judging.timings, judging.look == Look::Last);
    if (judging.look == Look::Screening) return {estimate_of_screening(measurement, paired, judging.scatter), paired};
    Estimate estimate = estimate_in_turns(paired.differences);
    const auto rounds = static_cast<double>(paired.differences.size());
    estimate.standard_error *= rounds / (rounds - static_cast<double>(paired.replaced));
    return {estimate, paired};
}

// For each round, the logarithm of the head's host time over the most that this share of the limit allows.
std::vector<double> host_excesses(const Measurement& measurement, const Limit& limit, double share) {
    std::vector<double> excesses;
    for (size_t i = 0; i < std::min(measurement.host_samples.size(), measurement.baseline_host_samples.size()); ++i) {
        const double base = measurement.baseline_host_samples[i];
        excesses.push_back(std::log(measurement.host_samples[i] / (base + (share * host_allowance_ns(base, limit)))));
    }
    return excesses;
}

// How many tests share one look's allowance for false alarms. Only a run's first finding can be a false alarm. After k
// of a kind, the next gets k + 1 shares, which bounds the false ones among them as Benjamini and Hochberg's rule does.
size_t tests_in(const Judging& judging, bool looks_slower) {
    const size_t proved = looks_slower ? judging.proved.slower : judging.proved.faster;
    const size_t timings = (judging.timings + proved) / (proved + 1);
    return timings * (judging.look == Look::Early ? early_looks_to_a_share : 1);
}

// Slower, Same, or nothing while more rounds could prove a rise.
std::optional<Verdict> decide_on_host(const Measurement& measurement, const Judging& judging) {
    const bool screening = judging.look == Look::Screening;
    const std::vector<double> excesses = host_excesses(measurement, judging.host_limit, screening ? 0.75 : 1);
    // In screening one order is enough to raise a doubt, since the base may have been slow in the other.
    if (excesses.empty() || (screening ? std::ranges::max(excesses) : median(excesses)) <= 0) return Verdict::Same;
    if (!screening && excesses.size() > 1 &&
        decide(estimate_of_mean(excesses), 0, tests_in(judging, true)) == Verdict::Slower)
        return Verdict::Slower;
    return judging.look == Look::Last ? std::optional(Verdict::Same) : std::nullopt;
}

bool is_cleared(const Measurement& measurement, const Finding& found, double limit, const Judging& judging) {
    const Estimate& estimate = found.estimate;
    // One reading of a command says nothing of its noise.
    if (judging.in_turns && estimate.degrees_of_freedom <= 0) return false;
    if (judging.first_screening) {
        if (std::abs(estimate.change + *judging.first_screening) / 2 > std::log1p(limit / 2)) return false;
    } else if (std::ranges::any_of(found.paired.differences, [&](double one) { return one > std::log1p(limit); })) {
        return false;  // two orders that disagree widely may have cancelled by chance
    }
    const double deviation = judging.in_turns ? estimate.standard_error : measurement.baseline->deviation;
    return std::max(std::abs(estimate.change), deviation) <= std::log1p(limit / 2);
}

// The variance of the logarithm of one process's median, from its own samples.
double variance_within(const Samples& samples) {
    if (samples.size() != 1 || samples.front().size() < 3) return 0;
    std::vector<double> logs;
    for (const double sample : samples.front()) {
        if (is_valid_time(sample)) logs.push_back(std::log(sample));
    }
    constexpr double median_penalty = 1.57;  // a median varies more than a mean
    return logs.empty() ? 0 : median_penalty * std::pow(robust_deviation(logs), 2) / static_cast<double>(logs.size());
}

// Repetitions understate the noise, so they give no interval. But a change that is lost even in them is not believed.
Verdict decide_thinly(Measurement& measurement, double change, double limit) {
    constexpr double rounding = 1e-9;  // exactly the limit is not over it
    const Verdict verdict = decide_finally({.change = change}, limit + rounding, 1);
    const double variance = variance_within(measurement.baseline_samples) + variance_within(measurement.samples);
    if (verdict == Verdict::Same || std::abs(change) > 2 * std::sqrt(variance)) return verdict;
    measurement.notes.emplace_back("the change is within the scatter of its repetitions");
    return verdict == Verdict::Slower ? Verdict::Inconclusive : Verdict::Same;
}

std::optional<Verdict> verdict_at_look(Measurement& measurement, const Finding& found, double limit,
                                       const Judging& judging) {
    const Estimate& estimate = found.estimate;
    if (judging.look == Look::Screening)
        return is_cleared(measurement, found, limit, judging) ? std::optional(Verdict::Same) : std::nullopt;
    if (found.paired.head_strays && estimate.change > std::log1p(limit)) return Verdict::Slower;
    const size_t tests = tests_in(judging, estimate.change > 0);
    if (judging.look == Look::Early) {
        const std::optional<Verdict> early = decide(estimate, limit, tests);
        const bool is_doubtful = early != Verdict::Same && judging.in_turns && could_be_only_strays(measurement, limit);
        return is_doubtful ? std::nullopt : early;
    }
    if (estimate.degrees_of_freedom <= 0) return decide_thinly(measurement, estimate.change, limit);
    const Verdict verdict = decide_finally(estimate, limit, tests);
    // Twice the rounds help only in turns: a stored timing's own error stays.
    const Estimate doubled{estimate.change, estimate.standard_error / std::numbers::sqrt2,
                           2 * estimate.degrees_of_freedom};
    const bool worth_more = judging.look == Look::LastUnlessWorthMore && judging.in_turns &&
                            verdict == Verdict::Inconclusive && !is_unstable(doubled, limit);
    return worth_more ? std::nullopt : std::optional(verdict);
}

void record_verdict(Measurement& measurement, const Finding& found, double limit, Verdict verdict) {
    const Estimate& estimate = found.estimate;
    if (found.paired.counts_outliers) {
        measurement.time_ns = measurement.baseline->time_ns * std::exp(estimate.change) / (1 + measurement.debt);
        measurement.notes.emplace_back(
            "one side has far slower turns or processes that the other lacks, so they count");
    }
    measurement.verdict = verdict;
    measurement.limit = limit;
    measurement.limit_ns = 0;
    measurement.change = std::expm1(estimate.change);
    if (is_widened_by_slow_turns(measurement)) {
        measurement.notes.push_back(
            fmt::format("its limit is {:.1f} %, as a tenth of the baseline's turns were that slow", 100 * limit));
    }
    if (estimate.degrees_of_freedom <= 0) return;
    const double margin = estimate.margin(0.01);
    measurement.interval = Interval{std::expm1(estimate.change - margin), std::expm1(estimate.change + margin)};
    measurement.could_miss = std::max(limit, std::expm1(estimate.change + margin + found.paired.left_out));
    measurement.unstable = verdict == Verdict::Inconclusive && is_unstable(estimate, limit);
    if (measurement.unstable) measurement.notes.emplace_back("unstable: its time differs too much between processes");
}

}  // namespace

bool judge(Measurement& measurement, const Judging& judging) {
    if (!measurement.baseline) {
        measurement.verdict = Verdict::New;
        return true;
    }
    const Method& before = measurement.baseline->method;
    if (measurement.method != before && measurement.method.is_stated() && before.is_stated()) {
        measurement.verdict = Verdict::Inconclusive;
        measurement.notes.push_back(fmt::format("not judged: the method is {}, and the baseline's is {}",
                                                measurement.method.name(), before.name()));
        return true;
    }
    Finding found = find_change(measurement, judging);
    found.estimate.change += std::log1p(measurement.debt);
    const Timing& baseline = *measurement.baseline;
    const double limit = limit_against(measurement.limit + (measurement.limit_ns / baseline.time_ns), baseline);
    const std::optional<Verdict> on_device = verdict_at_look(measurement, found, limit, judging);
    const std::optional<Verdict> on_host = decide_on_host(measurement, judging);
    const bool is_open = !on_device || !on_host || (found.paired.undecided && judging.look != Look::Last);
    if (is_open && on_device != Verdict::Slower && on_host != Verdict::Slower) return false;
    record_verdict(measurement, found, limit, on_host == Verdict::Slower ? *on_host : *on_device);
    if (on_host == Verdict::Slower) {
        measurement.notes.insert(measurement.notes.begin(),
                                 fmt::format("slower on the host: {} → {} a launch", format_duration(baseline.host_ns),
                                             format_duration(measurement.host_ns)));
    }
    return true;
}

std::optional<double> change_for_second_screening(const Measurement& measurement, const Judging& judging) {
    const Finding found = find_change(measurement, judging);
    if (found.paired.undecided || found.paired.counts_outliers || !decide_on_host(measurement, judging))
        return std::nullopt;
    return found.estimate.change + std::log1p(measurement.debt);
}

std::optional<double> proved_change(const Measurement& measurement) {
    const Estimate estimate = find_change(measurement, {.in_turns = true}).estimate;
    const bool is_proved = estimate.degrees_of_freedom > 0 &&
                           std::abs(estimate.change) > std::max(estimate.margin(0.001), measurement.limit / 5);
    return is_proved ? std::optional(std::expm1(estimate.change)) : std::nullopt;
}

bool is_thin(const Measurement& measurement) {
    return log_times(measurement.samples).size() < 2 || measurement.baseline->processes < 2;
}

void record_time(Measurement& measurement) {
    const std::vector<double> logs = log_times_without_strays(measurement.samples);
    measurement.time_ns = logs.empty() ? std::nullopt : std::optional(std::exp(mean(logs)));
    measurement.deviation = standard_deviation(logs);
    if (!measurement.host_samples.empty()) measurement.host_ns = median(measurement.host_samples);
}

Timing as_timing(const Measurement& measurement) {
    return {.config = measurement.config,
            .time_ns = measurement.time_ns.value(),
            .deviation = measurement.deviation,
            .processes = std::max(1, static_cast<int>(log_times(measurement.samples).size())),
            .launches = measurement.launches,
            .method = measurement.method,
            .code = measurement.code,
            .host_ns = measurement.host_ns,
            .workspace_bytes = measurement.workspace_bytes};
}

}  // namespace wavegate

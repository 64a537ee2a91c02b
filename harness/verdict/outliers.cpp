#include "verdict/outliers.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "verdict/statistics.h"

namespace wavegate {
namespace {

constexpr size_t fewest_rounds_with_strays = 4;
constexpr size_t turns_that_excuse_one_stall = 40;

// How far from their median values must lie to be strays.
double stray_distance(std::span<const double> logs, double least_fraction) {
    return std::max(std::log1p(least_fraction), 5 * robust_deviation(logs));
}

double least_stray_fraction(double limit) {
    return std::clamp(5 * limit, 0.05, 0.2);
}

std::vector<double> paired_differences(const Measurement& measurement) {
    const std::vector<double> head = log_times(measurement.samples);
    const std::vector<double> base = log_times(measurement.baseline_samples);
    std::vector<double> differences(std::min(head.size(), base.size()));
    for (size_t i = 0; i < differences.size(); ++i) differences[i] = head[i] - base[i];
    return differences;
}

// For each round: 1 if the head strayed, -1 if the base did, and otherwise 0.
std::vector<int> stray_sides(std::span<const double> differences, double limit) {
    std::vector<int> sides(differences.size());
    if (differences.size() < fewest_rounds_with_strays) return sides;
    const double centre = median(differences);
    const double distance = stray_distance(differences, least_stray_fraction(limit));
    for (size_t i = 0; i < sides.size(); ++i) {
        if (std::abs(differences[i] - centre) > distance) sides[i] = differences[i] > centre ? 1 : -1;
    }
    return sides;
}

Strays tally(const std::vector<int>& sides) {
    return {static_cast<size_t>(std::ranges::count(sides, 1)), static_cast<size_t>(std::ranges::count(sides, -1)),
            sides.size()};
}

// Both sides take the same turns side by side, so a stall that is the machine's is as likely on either.
void weigh_stalls(const Measurement& measurement, PairedTimes& paired) {
    size_t head = 0;
    size_t base = 0;
    size_t turns = 0;
    std::vector<double> costs;
    for (size_t i = 0; i < paired.differences.size(); ++i) {
        const Stalls ours = stalls_in(measurement.samples[i]);
        const Stalls theirs = stalls_in(measurement.baseline_samples[i]);
        head += ours.turns;
        base += theirs.turns;
        turns += measurement.samples[i].size();
        costs.push_back(ours.cost - theirs.cost);
    }
    const double chance = binomial_tail(std::max(head, base), head + base, 0.5);
    // Among few turns, a single stall may be all that shows of a regular one.
    const bool is_suspect = head > base && (turns < turns_that_excuse_one_stall || chance <= 0.25);
    if (chance < 0.001) {
        std::ranges::transform(paired.differences, costs, paired.differences.begin(), std::plus());
        paired.counts_outliers = true;
    } else if (is_suspect && mean(costs) > std::log1p(measurement.limit / 2)) {
        paired.undecided = true;
        paired.left_out = mean(costs);
    }
}

}  // namespace

Strays count_strays(const Measurement& measurement) {
    if (measurement.baseline_samples.size() < fewest_rounds_with_strays) return {};
    return tally(stray_sides(paired_differences(measurement), measurement.limit));
}

PairedTimes pair_times(const Measurement& measurement, Strays in_run, size_t timings, bool is_last_look) {
    PairedTimes paired{paired_differences(measurement)};
    weigh_stalls(measurement, paired);
    if (paired.counts_outliers) return paired;

    const std::vector<int> sides = stray_sides(paired.differences, measurement.limit);
    const Strays own = tally(sides);
    if (in_run.rounds == 0) in_run = own;
    const double share = static_cast<double>(own.rounds) / static_cast<double>(own.rounds + in_run.rounds);
    const double chance = binomial_tail(own.head, own.head + in_run.base, share);
    if (is_last_look && chance < 0.02 / static_cast<double>(timings)) {
        paired.counts_outliers = paired.head_strays = true;
        return paired;
    }
    const bool is_common_here = in_run.base >= 3 && chance > 0.05;
    const double centre = median(paired.differences);
    const double with_strays = mean(paired.differences);
    for (size_t i = 0; i < sides.size(); ++i) {
        if (sides[i] != 0) paired.differences[i] = centre;
    }
    paired.replaced = own.head + own.base;
    if (own.head == 0 || is_common_here) return paired;
    paired.undecided = true;
    paired.left_out += std::max(0.0, with_strays - mean(paired.differences));
    return paired;
}

bool could_be_only_strays(const Measurement& measurement, double limit) {
    const std::vector<double> differences = paired_differences(measurement);
    if (differences.empty() || differences.size() >= 2 * fewest_rounds_with_strays) return false;
    const auto [low, high] = std::ranges::minmax(differences);
    const bool all_changed = low > std::log1p(limit) || high < -std::log1p(limit);
    return !all_changed && high - low > std::log1p(least_stray_fraction(limit));
}

std::vector<double> log_times_without_strays(const Samples& samples) {
    std::vector<double> logs = log_times(samples);
    if (logs.size() < 2 * fewest_rounds_with_strays) return logs;
    std::vector<double> kept = logs;
    const double furthest = median(logs) + stray_distance(logs, 0.1);
    const size_t strays = std::erase_if(kept, [&](double log) { return log > furthest; });
    return strays < logs.size() / 4 ? kept : logs;
}

}  // namespace wavegate

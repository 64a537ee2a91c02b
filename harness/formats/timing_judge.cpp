#include "formats/timing_judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/result_file.h"
#include "formats/run_diff.h"
#include "model/text.h"
#include "verdict/gate.h"
#include "verdict/statistics.h"

namespace wavegate {
namespace {

bool has_trusted_time(const Measurement& measurement) {
    return measurement.time_ns && !is_broken(measurement.verdict) && measurement.verdict != Verdict::Skipped;
}

// What was measured, without what was concluded from it.
void forget_verdict(Measurement& measurement) {
    if (has_trusted_time(measurement)) {
        measurement.verdict = Verdict::New;
        if (!measurement.method.starts_with(imported_method)) measurement.notes.clear();
    }
    measurement.baseline.reset();
    measurement.baseline_samples.clear();
    measurement.change = measurement.could_miss = std::nullopt;
    measurement.interval.reset();
    measurement.waiver.reset();
    measurement.unstable = measurement.retune = false;
    measurement.cause.clear();
    measurement.differences.clear();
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
Verdict decide_thinly(double change, const Measurement& before, Measurement& now) {
    constexpr double rounding = 1e-9;  // exactly the limit is not over it
    const Verdict verdict = decide_finally({.change = change}, now.limit + rounding, 1);
    const double noise = 2 * std::sqrt(variance_within(before.samples) + variance_within(now.samples));
    if (verdict == Verdict::Same || std::abs(change) > noise) return verdict;
    now.notes.emplace_back("the change is within the scatter of its repetitions");
    return verdict == Verdict::Slower ? Verdict::Inconclusive : Verdict::Same;
}

}  // namespace

TimingJudge::TimingJudge(const Run& before, const Run& now, std::string before_name, std::optional<double> limit)
    : before_(before),
      before_name_(std::move(before_name)),
      limit_(limit),
      on_cpu_(now.chip == "cpu"),
      keeps_limits_(now.kind == "run") {
    for (const CaseResult& result : now.cases) timings_ += result.measurements.size();
}

std::optional<Timing> TimingJudge::usable_timing(const Measurement& before) const {
    if (!has_trusted_time(before)) return std::nullopt;
    Timing timing = as_timing(before);
    if (!before_.environment.empty()) timing.environment = old_environment;
    timing.commit = before_.commit;
    timing.date = before_.started_at;
    return timing;
}

double TimingJudge::limit_for(const Measurement& now, double recorded_limit, bool is_thin) const {
    if (limit_) return *limit_;
    if (now.method.empty() || now.method.starts_with(imported_method)) return thin_evidence_limit;
    // Two of our runs did not take turns, so each is like a stored timing to the other.
    const double usual = keeps_limits_ && recorded_limit > 0 ? recorded_limit : default_limit(on_cpu_, false);
    return is_thin ? std::max(usual, thin_evidence_limit) : usual;
}

void TimingJudge::judge(const Measurement* before, Measurement& now) {
    forget_verdict(now);
    if (!before) return;
    now.baseline = usable_timing(*before);
    if (!has_trusted_time(now)) {
        if (now.baseline && now.verdict < Verdict::Inconclusive) now.verdict = Verdict::Missing;
        return;
    }
    if (!now.baseline) {
        now.notes.push_back(fmt::format("it has no time in {}", before_name_));
        return;
    }
    if (now.method != before->method && !now.method.empty() && !before->method.empty()) {
        now.baseline.reset();
        now.verdict = Verdict::Inconclusive;
        now.notes.push_back(fmt::format("not judged: the method was {} and is {}", before->method, now.method));
        ++other_method_;
        return;
    }
    const std::vector<double> processes = log_times(now.samples);
    const bool is_thin = processes.size() < 2 || now.baseline->processes < 2;
    now.limit = limit_for(now, now.limit, is_thin);
    now.baseline_samples = before->samples;
    ++limits_[now.limit];
    ++judged_;
    const double change = std::log(*now.time_ns / now.baseline->time_ns);  // of the two times that are shown
    if (is_thin) {
        ++thin_;
        record_verdict(now, {.change = change}, decide_thinly(change, *before, now));
    } else {
        now.limit = resolvable_limit(now.limit, now.baseline->time_ns, now.method);
        Estimate estimate = estimate_against(processes, *now.baseline);
        estimate.change = change;
        record_verdict(now, estimate, decide_finally(estimate, now.limit, timings_));
    }
    if (now.verdict != Verdict::Same && now.config != before->config && now.method.starts_with(imported_method)) {
        now.differences.push_back(fmt::format("config {} → {}", before->config, now.config));
    }
}

Measurement TimingJudge::missing(const Measurement& before) const {
    return {.role = before.role,
            .config = before.config,
            .method = before.method,
            .baseline = usable_timing(before),
            .verdict = Verdict::Missing,
            .notes = {fmt::format("it is only in {}", before_name_)}};
}

void TimingJudge::describe(Run& run) const {
    const auto commonest = std::ranges::max_element(limits_, {}, [](const auto& use) { return use.second; });
    run.limit = commonest == limits_.end() ? limit_.value_or(0) : commonest->first;
    if (other_method_ > 0) {
        run.warnings.push_back(
            fmt::format("{} not judged, because the method differs", count_of(other_method_, "timing")));
    }
    if (thin_ == 0) return;
    run.warnings.push_back(thin_ == judged_
                               ? "thin evidence: one timing a side"
                               : fmt::format("thin evidence for {} of {}", thin_, count_of(judged_, "timing")));
    run.notes.emplace_back(
        "A timing from a single process has no interval, so noise over the limit reads as a change. "
        "'wavegate compare --exec' repeats two commands in turns and gives intervals.");
}

}  // namespace wavegate

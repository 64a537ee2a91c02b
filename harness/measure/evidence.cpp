#include "measure/evidence.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/text.h"
#include "verdict/gate.h"
#include "verdict/statistics.h"

namespace wavegate {
namespace {

void append_valid(Samples& samples, const std::vector<double>& more, bool new_process,
                  std::vector<std::string>& notes) {
    if (new_process || samples.empty()) samples.emplace_back();
    std::ranges::copy_if(more, std::back_inserter(samples.back()), is_valid_time);
    const size_t rejected = more.size() - std::ranges::count_if(more, is_valid_time);
    if (rejected > 0) notes.push_back(count_of(rejected, "sample") + " rejected for not being above 0");
}

void settle_as(Comparison& comparison, Verdict verdict, std::string note = "") {
    comparison.result.verdict = verdict;
    if (!note.empty()) comparison.result.notes.push_back(std::move(note));
    comparison.settled = true;
}

// Brings the times up to date, and settles what can never be judged. True if it did.
bool settle_if_beyond_judging(Comparison& comparison) {
    Measurement& result = comparison.result;
    record_time(result);
    if (comparison.rival) {
        Measurement other{.config = result.baseline->config,
                          .method = result.baseline->method,
                          .launches = result.baseline->launches,
                          .code = result.baseline->code,
                          .samples = result.baseline_samples};
        record_time(other);
        result.baseline = as_timing(other);
    }
    if (*result.time_ns < comparison.least_ns) {
        settle_as(comparison, Verdict::Inconclusive,
                  fmt::format("suspect: {} would beat the chip's peak rate, so it is not recorded",
                              format_duration(*result.time_ns)));
        result.time_ns.reset();
        result.samples.clear();
    } else if (!result.baseline) {
        settle_as(comparison, Verdict::New);
    } else if (result.baseline->method != result.method) {
        settle_as(comparison, Verdict::Inconclusive,
                  fmt::format("not judged: the method is {}, and the baseline's is {}", result.method,
                              result.baseline->method));
    }
    return comparison.settled;
}

double effective_limit(const Measurement& result) {
    return limit_against(result.limit, *result.baseline);
}

Estimate estimate_from_rounds(const Comparison& comparison) {
    const Measurement& result = comparison.result;
    const std::vector<double> logs = log_times(result.samples);
    return comparison.rival ? estimate_in_turns(logs, log_times(result.baseline_samples))
                            : estimate_against(logs, *result.baseline);
}

// One pair of processes cannot show its own bias. The scatter of its turns, and of the other cases, stands in.
Estimate widen_single_pair(Estimate estimate, const Measurement& result, double scatter_between_cases) {
    const std::vector<double>& ours = result.samples.front();
    const std::vector<double>& theirs = result.baseline_samples.front();
    std::vector<double> ratios(std::min(ours.size(), theirs.size()));
    for (size_t i = 0; i < ratios.size(); ++i) ratios[i] = ours[i] / theirs[i];
    const auto pairs = static_cast<double>(ratios.size());
    // The robust error overlooks a second speed, and the other one overlooks turns that are far out.
    const double robust_error = robust_deviation(ratios) / median(ratios) / std::sqrt(pairs);
    estimate.standard_error = std::max({scatter_between_cases, robust_error, process_error(ratios)});
    estimate.degrees_of_freedom = pairs - 1;
    return estimate;
}

void settle_with(Comparison& comparison, const Estimate& estimate, Verdict verdict) {
    Measurement& result = comparison.result;
    result.limit = effective_limit(result);
    if (is_widened_by_slow_turns(result)) {
        result.notes.push_back(fmt::format("its limit is {:.1f} %, as a tenth of the baseline's turns were that slow",
                                           100 * result.limit));
    }
    record_verdict(result, estimate, verdict);
    if (estimate.degrees_of_freedom <= 0)
        result.notes.emplace_back("thin evidence: one timing on each side, so no interval");
    comparison.settled = true;
}

}  // namespace

void add_samples(Comparison& comparison, const Timed& subject, const Timed* rival, bool new_process) {
    Measurement& result = comparison.result;
    if (subject.failure) return record_failure(comparison, *subject.failure);
    if (rival && rival->failure) {
        comparison.rival_failed = true;
        return record_failure(comparison, *rival->failure);
    }
    if (!result.method.empty() && result.method != subject.readied.method) {
        record_failure(comparison,
                       {Verdict::Inconclusive, fmt::format("not judged: one process was timed by {} and another by {}",
                                                           result.method, subject.readied.method)});
        return;
    }
    result.method = subject.readied.method;
    result.code = subject.readied.code;
    result.verified = subject.readied.verified;
    // Later processes use the same count, so that their turns are comparable.
    result.launches = comparison.subject.launches = subject.launches;
    append_valid(result.samples, subject.samples, new_process, result.notes);
    if (!rival) return;
    comparison.rival->launches = rival->launches;
    result.baseline = Timing{.config = comparison.rival->config,
                             .time_ns = *process_time(rival->samples),
                             .processes = 1,
                             .launches = rival->launches,
                             .method = rival->readied.method,
                             .code = rival->readied.code};
    append_valid(result.baseline_samples, rival->samples, new_process, result.notes);
}

void settle_screened(std::span<Comparison* const> comparisons) {
    std::vector<std::pair<Comparison*, Estimate>> screened;
    std::vector<double> changes_in_turns;
    for (Comparison* comparison : comparisons) {
        if (comparison->settled || comparison->result.samples.empty() || settle_if_beyond_judging(*comparison))
            continue;
        screened.emplace_back(comparison, estimate_from_rounds(*comparison));
        if (comparison->rival) changes_in_turns.push_back(screened.back().second.change);
    }
    const double scatter = changes_in_turns.size() >= 10 ? robust_deviation(changes_in_turns) : 0;
    for (auto& [comparison, estimate] : screened) {
        Measurement& result = comparison->result;
        if (comparison->rival) estimate = widen_single_pair(estimate, result, scatter);
        const double deviation = comparison->rival ? estimate.standard_error : result.baseline->deviation;
        // One reading of a command says nothing of its noise, so it cannot clear a case.
        const bool noise_unknown = comparison->rival && estimate.degrees_of_freedom <= 0;
        if (noise_unknown || is_suspect(estimate.change, deviation, effective_limit(result))) {
            result.samples.clear();
            result.baseline_samples.clear();
        } else {
            settle_with(*comparison, estimate, Verdict::Same);
        }
    }
}

void settle_at_look(Comparison& comparison, size_t timings_screened, Look look) {
    if (comparison.settled || comparison.result.samples.empty() || settle_if_beyond_judging(comparison)) return;
    const Estimate estimate = estimate_from_rounds(comparison);
    const double limit = effective_limit(comparison.result);
    // A stored timing's own error stays, however many rounds are added.
    if (look == Look::LastUnlessWorthMore && comparison.rival &&
        is_worth_extra_rounds(estimate, limit, timings_screened))
        return;
    const auto verdict = look != Look::Early ? decide_finally(estimate, limit, timings_screened)
                                             : decide(estimate, limit, timings_screened);
    if (verdict) settle_with(comparison, estimate, *verdict);
}

}  // namespace wavegate

#include "measure/evidence.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/text.h"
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

void note_thin_evidence(Measurement& result) {
    if (result.change && !result.interval)
        result.notes.emplace_back("thin evidence: one timing on a side, so no interval");
}

// Brings the times up to date. False if there is nothing to judge.
bool update_times(Comparison& comparison) {
    Measurement& result = comparison.result;
    if (comparison.settled || result.samples.empty()) return false;
    record_time(result);
    if (comparison.rival) {
        Measurement other{.samples = result.baseline_samples, .host_samples = result.baseline_host_samples};
        record_time(other);
        result.baseline->time_ns = *other.time_ns;
        result.baseline->deviation = other.deviation;
        result.baseline->host_ns = other.host_ns;
        result.baseline->processes = as_timing(other).processes;
    }
    if (*result.time_ns >= comparison.least_ns) return true;
    result.verdict = Verdict::Inconclusive;
    result.notes.push_back(fmt::format("suspect: {} would beat the chip's peak rate, so it is not recorded",
                                       format_duration(*result.time_ns)));
    result.time_ns.reset();
    result.samples.clear();
    comparison.settled = true;
    return false;
}

}  // namespace

void add_samples(Comparison& comparison, const TurnSeries& subject, const TurnSeries* rival, bool new_process) {
    Measurement& result = comparison.result;
    if (subject.failure) return record_failure(comparison, *subject.failure);
    if (rival && rival->failure) {
        comparison.rival_failed = true;
        return record_failure(comparison, *rival->failure);
    }
    if (result.method.is_stated() && result.method != subject.readied.method) {
        record_failure(comparison,
                       {Verdict::Inconclusive, fmt::format("not judged: one process was timed by {} and another by {}",
                                                           result.method.name(), subject.readied.method.name())});
        return;
    }
    result.method = subject.readied.method;
    result.code = subject.readied.code;
    result.verified = subject.readied.verified;
    result.workspace_bytes = subject.readied.workspace_bytes;
    if (new_process && subject.readied.host_ns > 0) result.host_samples.push_back(subject.readied.host_ns);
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
                             .code = rival->readied.code,
                             .workspace_bytes = rival->readied.workspace_bytes};
    if (rival->readied.host_ns > 0) result.baseline_host_samples.push_back(rival->readied.host_ns);
    append_valid(result.baseline_samples, rival->samples, new_process, result.notes);
}

double settle_screened(std::span<Comparison* const> comparisons, Judging judging) {
    std::vector<Comparison*> screened;
    std::vector<double> changes;
    for (Comparison* comparison : comparisons) {
        if (!update_times(*comparison)) continue;
        screened.push_back(comparison);
        const Measurement& result = comparison->result;
        if (comparison->rival) changes.push_back(std::log(*result.time_ns / result.baseline->time_ns));
    }
    judging.look = Look::Screening;
    judging.scatter = changes.size() >= 10 ? robust_deviation(changes) : 0;
    for (Comparison* comparison : screened) {
        Measurement& result = comparison->result;
        judging.in_turns = comparison->rival.has_value();
        comparison->settled = judge(result, judging);
        note_thin_evidence(result);
        if (comparison->settled) continue;
        if (judging.in_turns) comparison->screened = change_for_second_screening(result, judging);
        result.samples.clear();
        result.baseline_samples.clear();
        result.host_samples.clear();
        result.baseline_host_samples.clear();
    }
    return judging.scatter;
}

void settle_screened_again(Comparison& comparison, Judging judging) {
    judging.first_screening = comparison.screened;
    if (comparison.screened) settle_at_look(comparison, judging);
}

ProvedChanges count_proved_changes(std::span<Comparison* const> comparisons, Judging judging) {
    constexpr int most_passes = 12;  // stopping early only leaves the bounds stricter
    std::vector<Comparison*> open(comparisons.begin(), comparisons.end());
    std::erase_if(open, [](const Comparison* one) { return !one->rival || one->result.waiver; });
    for (int pass = 0; pass < most_passes; ++pass) {
        const size_t found = std::erase_if(open, [&](const Comparison* one) {
            Comparison tried = *one;
            settle_at_look(tried, judging);
            const Verdict verdict = tried.settled ? tried.result.verdict : Verdict::Same;
            judging.proved.slower += verdict == Verdict::Slower ? 1 : 0;
            judging.proved.faster += verdict == Verdict::Faster ? 1 : 0;
            return verdict == Verdict::Slower || verdict == Verdict::Faster;
        });
        if (found == 0) break;
    }
    return judging.proved;
}

void settle_at_look(Comparison& comparison, Judging judging) {
    if (!update_times(comparison)) return;
    judging.in_turns = comparison.rival.has_value();
    comparison.settled = judge(comparison.result, judging);
    note_thin_evidence(comparison.result);
}

}  // namespace wavegate

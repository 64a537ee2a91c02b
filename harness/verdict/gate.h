// The gate: from per-process times to a verdict. docs/method.md gives the rules and the reasons.
#pragma once

#include <optional>
#include <span>

#include "model/run.h"

namespace wavegate {

// A change in the logarithm of time, and how well it is known.
struct Estimate {
    double change = 0;
    double standard_error = 0;
    double degrees_of_freedom = 0;  // 0 where nothing shows the spread, as with one timing a side

    // The half-width of a one-sided bound that fails with probability `tail`.
    double margin(double tail) const;
};

Estimate estimate_of_mean(std::span<const double> log_changes);

// Both take the logarithm of one time per process. In turns, the side that goes first must swap from each to the next.
Estimate estimate_against(std::span<const double> fresh, const Timing& stored);
Estimate estimate_in_turns(std::span<const double> subject, std::span<const double> rival);

double default_limit(bool on_cpu, bool in_turns);

// Raises a limit to the smallest step that the method resolves at this time.
double resolvable_limit(double limit, double time_ns, std::string_view method);

// The same, and to the baseline's own slow turns: how often a kernel falls on its slower speed depends on the card.
double limit_against(double limit, const Timing& baseline);
bool is_widened_by_slow_turns(const Measurement& judged);

inline constexpr int most_rounds = 16;
inline constexpr int most_extra_rounds = 16;
inline constexpr int look_count = 3;
inline bool is_look(int round) {
    return round == 4 || round == 8 || round == most_rounds;
}

// After screening: whether fresh processes must settle it.
bool is_suspect(double log_change, double baseline_deviation, double limit);

// At a look: a verdict, if the evidence allows one. The more timings were screened, the more it takes to call one
// slower.
std::optional<Verdict> decide(const Estimate& estimate, double limit, size_t timings_screened);

// When no more evidence will come.
Verdict decide_finally(const Estimate& estimate, double limit, size_t timings_screened);

// Whether the final verdict would be `inconclusive`, with noise that twice the rounds in turns can overcome.
bool is_worth_extra_rounds(const Estimate& estimate, double limit, size_t timings_screened);

bool is_unstable(const Estimate& estimate, double limit);

// Sets `time_ns` and `deviation` from the samples.
void record_time(Measurement& measurement);

// Sets the verdict, the change, its interval and what could have been missed. `limit` must be set already.
void record_verdict(Measurement& measurement, const Estimate& estimate, Verdict verdict);

// A measurement as something to judge others against. It must have a time.
Timing as_timing(const Measurement& measurement);

}  // namespace wavegate

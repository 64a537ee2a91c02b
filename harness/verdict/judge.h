// Turns timings into a verdict. Every command that judges calls judge(), whether its timings come from a device, a
// script or a file, so no two can disagree. The unit of evidence is the process: each gives one time.
#pragma once

#include <algorithm>

#include "model/run.h"
#include "verdict/outliers.h"

namespace wavegate {

// How much more evidence could follow.
enum class Look {
    Screening,  // it can only clear a case, since an extreme sample is what picks a suspect
    Early,
    LastUnlessWorthMore,
    Last,
};

// Host time fails a case only where its rise is over both parts.
inline constexpr Limit default_host_limit{0.25, 2000};
inline double host_allowance_ns(double base_ns, const Limit& limit) {
    return std::max(base_ns * limit.fraction, limit.ns);
}

// How many of a run's timings in turns have been proved to differ.
struct ProvedChanges {
    size_t slower = 0, faster = 0;
};

struct Judging {
    Look look = Look::Last;
    bool in_turns = false;  // `baseline_samples` were taken in the same rounds as `samples`
    size_t timings = 1;     // of the whole run, which share its allowance for false alarms
    double scatter = 0;     // in screening: the deviation of the changes of all cases in turns
    Strays strays;          // of all cases in turns
    Limit host_limit = default_host_limit;
    ProvedChanges proved;
    std::optional<double> first_screening;  // in a second one: the change that the first found
};

// Judges a measurement that has a time against its baseline, limit and debt. It sets the verdict, the change and
// its bounds, or gives false if that takes more evidence.
bool judge(Measurement& measurement, const Judging& judging);

// Of a measurement that screening in turns has not cleared: its change, unless its stalls or host time are in doubt
// too.
std::optional<double> change_for_second_screening(const Measurement& measurement, const Judging& judging);

// Of a measurement in turns: its own change, without its debt, if that is surely not 0 and over a fifth of its limit.
std::optional<double> proved_change(const Measurement& measurement);

// Whether one side has a single process, so that nothing shows the spread.
bool is_thin(const Measurement& measurement);

// Sets `time_ns` and `deviation` from the samples.
void record_time(Measurement& measurement);

// A measurement as something to judge others against. It must have a time.
Timing as_timing(const Measurement& measurement);

}  // namespace wavegate

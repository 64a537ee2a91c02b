// Turns and processes that are far slower than the rest: stalls and strays. Those that hit both sides are noise, and
// are left out. Those of one side are a slowdown, and count.
#pragma once

#include "model/run.h"

namespace wavegate {

// Rounds in which one side's process was far slower than the other rounds say.
struct Strays {
    size_t head = 0, base = 0, rounds = 0;
};

// For a measurement in turns.
Strays count_strays(const Measurement& measurement);

struct PairedTimes {
    std::vector<double> differences;  // of the logarithms of the two sides' times, one for each round
    size_t replaced = 0;              // strays, whose place the median has taken
    bool counts_outliers = false;
    bool head_strays = false;  // their number alone proves a slowdown, however wide they make the bounds
    bool undecided = false;    // more rounds could show that its outliers are the head's own
    double left_out = 0;       // what the head's outliers would add to the mean
};

// `in_run` are the strays of all cases: those of the base say how common they are on this node.
PairedTimes pair_times(const Measurement& measurement, Strays in_run, size_t timings, bool is_last_look);

// Whether a change that some rounds lack could be one side's strays. Among few rounds those can be the majority, or
// fill one order and pass for what going first is worth.
bool could_be_only_strays(const Measurement& measurement, double limit);

// Against a stored timing there is no other side, so only a few strays among many processes are left out.
std::vector<double> log_times_without_strays(const Samples& samples);

}  // namespace wavegate

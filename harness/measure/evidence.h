// Adds samples to a comparison, and settles it when they allow.
#pragma once

#include "measure/trial.h"
#include "verdict/judge.h"

namespace wavegate {

// Appends to the samples of the latest process, or starts the next one. A failure settles the comparison.
void add_samples(Comparison& comparison, const TurnSeries& subject, const TurnSeries* rival, bool new_process);

// Settles those that screening clears, and discards the samples of the rest: they were picked for being extreme.
// Gives the scatter of the changes in turns.
double settle_screened(std::span<Comparison* const> comparisons, Judging judging);

// Settles a suspect whose first round in each order clears it, both alone and together with its screening.
void settle_screened_again(Comparison& comparison, Judging judging);

// Counts those that are settled as changed, and those that this look would settle so. A waived slowdown leaves the run
// green, so it must not make the next one easier to prove.
ProvedChanges count_proved_changes(std::span<Comparison* const> comparisons, Judging judging);

// Settles it if the rounds so far allow a verdict, or if there will be no more.
void settle_at_look(Comparison& comparison, Judging judging = {});

}  // namespace wavegate

// Gathers evidence until each comparison has a verdict: a cheap screening of everything, then rounds of fresh
// processes for the suspects.
#pragma once

#include "measure/round.h"
#include "support/progress.h"
#include "verdict/judge.h"

namespace wavegate {

class Journal;

// One contender, judged against its rival if it has one, and otherwise against result.baseline if that is set.
struct Comparison {
    Task task;
    Contender subject;
    std::optional<Contender> rival;  // timed in turns with the subject; it becomes result.baseline
    double least_ns = 0;             // what the chip's peak rate allows
    Measurement result;              // set its role, limit and baseline; the trial fills in the rest
    bool settled = false;            // the trial passes over one that is settled already
    bool rival_failed = false;       // the verdict and its reason are the rival's
    std::optional<double> screened;  // the change that screening found, if a second one may clear it
};

enum class Evidence {
    ScreenFirst,  // only the suspects get rounds
    ConfirmAll,   // everything is a suspect already
    Record,       // everything gets the 8 rounds that a baseline needs
};

struct Trial {
    std::vector<TimingSource*> sources;
    std::vector<DeviceInfo> devices;  // of one class. The cases are shared out, and each stays on one device.
    Evidence evidence = Evidence::ScreenFirst;
    std::vector<Comparison> comparisons;  // those of one case must be neighbours, and are timed together
    std::vector<Comparison> controls;     // timed throughout, on every device
    Journal* journal = nullptr;           // keeps the screening, for --resume
    bool lock_devices = true;             // off where the caller holds the locks
    bool is_built = false;                // the caller has built every contender
    // Each comparison gets the whole allowance for false alarms. For tuning, where a false win fails no build.
    bool judge_each_alone = false;
    Limit host_limit = default_host_limit;
    // Asked before each round and each case. Once it says so nothing more is timed, and the rest stay unsettled.
    std::function<bool(int round)> must_stop = [](int) { return false; };
};

struct TrialOutcome {
    std::vector<Comparison> comparisons;  // in the order given; after a node fault, some are not settled
    std::vector<Comparison> controls;     // each device's in turn
    std::string node_fault;
};

// On all cores. The results are in the order of the jobs.
std::vector<Built> build_all(TimingSource& source, const std::vector<BuildJob>& jobs, Progress& progress);

// Builds what the comparisons need on all cores, and then times them.
TrialOutcome run_trial(Trial trial, Progress& progress);

void record_failure(Comparison& comparison, const Failure& failure);

}  // namespace wavegate

// One device's share of a trial: which rounds are run, and when the controls are timed.
#pragma once

#include "measure/trial.h"

namespace wavegate {

class DeviceTrial {
public:
    DeviceTrial(const Trial& trial, const DeviceInfo& device, size_t timings_screened, Progress& progress)
        : trial_(trial), device_(device), timings_screened_(timings_screened), progress_(progress) {}

    void run(const std::vector<Comparison*>& comparisons, std::vector<Comparison>& controls);

private:
    using Group = std::span<Comparison* const>;

    // Gives the scatter of the changes in turns.
    double screen(Group comparisons, std::vector<Comparison>& controls);
    void screen_again(Group comparisons, std::vector<Comparison>& controls, double scatter);
    void confirm(Group comparisons, std::vector<Comparison>& controls, int first_round);
    void run_round(int number, const std::string& stage, Group comparisons, std::vector<Comparison>& controls);
    void time_group(Round& round, Group group, bool new_process, size_t cases_in_round) const;
    Judging judging(Look look, Group comparisons) const;
    std::vector<TimingSource*> sources_in_use(Group comparisons, const std::vector<Comparison>& controls) const;
    std::string journal_key(const Comparison& comparison, int round) const;
    bool recall(Group group, int round) const;
    void remember(Group group, int round) const;

    const Trial& trial_;
    const DeviceInfo& device_;
    size_t timings_screened_;
    Progress& progress_;
};

}  // namespace wavegate

// The host times of two rivals, taken in pairs of turns until they can neither hide a rise nor feign one.
#pragma once

#include <vector>

#include "model/limit.h"
#include "model/turn.h"

namespace wavegate {

class HostTurns {
public:
    // The times that they were readied with are the first pair. `least_pairs` holds only where a rise could hide.
    HostTurns(const Readied& head, const Readied& base, const Limit& limit, int least_pairs);

    bool wants_more() const;
    void add(const TurnTime& head, const TurnTime& base);

    double base_ns() const;
    // Of the head's time to the base's. The host's speed wanders, so it comes from neighbouring turns.
    double ratio() const;

private:
    Limit limit_;
    size_t least_pairs_;
    bool is_long_kernel_;
    std::vector<double> base_times_, log_ratios_;
    double elapsed_ns_ = 0;
};

}  // namespace wavegate

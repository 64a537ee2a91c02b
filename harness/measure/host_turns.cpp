#include "measure/host_turns.h"

#include <algorithm>
#include <cmath>

#include "verdict/judge.h"
#include "verdict/statistics.h"

namespace wavegate {
namespace {

constexpr double slow_wake_up = 0.4;  // each time a process wakes, its core may be this much slower
constexpr size_t pairs_that_show_a_rise = 6;
constexpr size_t most_pairs = 24;
constexpr double most_elapsed_ns = 100e6;

}  // namespace

HostTurns::HostTurns(const Readied& head, const Readied& base, const Limit& limit, int least_pairs)
    : limit_(limit), least_pairs_(least_pairs), is_long_kernel_(head.rough_ns >= 1e6) {
    add({head.host_ns, 0}, {base.host_ns, 0});
}

bool HostTurns::wants_more() const {
    const size_t pairs = log_ratios_.size();
    if (pairs >= most_pairs || elapsed_ns_ >= most_elapsed_ns) return false;
    const double base = base_ns();
    const double head = base * ratio();
    const double noise = 1 + (slow_wake_up / (pairs < least_pairs_ ? 1 : std::sqrt(pairs)));
    const auto in_limits = [&](double from, double to) { return (to - from) / host_allowance_ns(from, limit_); };
    if (pairs >= pairs_that_show_a_rise && in_limits(base, head / noise) > 1) return false;
    // Beside a long kernel a launch is nothing and a turn is dear, so it takes a difference or a suspect to get more.
    if (is_long_kernel_ && least_pairs_ <= 1) return std::abs(in_limits(base, head)) > 0.5;
    return in_limits(base, head) > 0.5 || in_limits(base / noise, head) > 1;
}

void HostTurns::add(const TurnTime& head, const TurnTime& base) {
    base_times_.push_back(base.time_ns);
    log_ratios_.push_back(std::log(head.time_ns / base.time_ns));
    elapsed_ns_ += head.elapsed_ns + base.elapsed_ns;
}

double HostTurns::base_ns() const {
    return median(base_times_);
}

// A turn that was interrupted counts for no more than a slow wake-up.
double HostTurns::ratio() const {
    const double centre = median(log_ratios_);
    const double furthest = std::log1p(slow_wake_up);
    double sum = 0;
    for (const double one : log_ratios_) sum += std::clamp(one, centre - furthest, centre + furthest);
    return std::exp(sum / static_cast<double>(log_ratios_.size()));
}

}  // namespace wavegate

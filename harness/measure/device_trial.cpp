#include "measure/device_trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "measure/evidence.h"
#include "measure/journal.h"
#include "model/value_json.h"
#include "support/clock.h"
#include "verdict/bounds.h"

namespace wavegate {
namespace {

// A round's number says which side goes first. Screening takes one in each order, since going first can hide a loss.
constexpr int screening_round = 0;
constexpr int swapped_screening_round = most_rounds + most_extra_rounds + 1;
constexpr int rounds_of_both_orders = 2;
constexpr int baseline_rounds = 8;
constexpr size_t cases_between_controls = 32;
bool is_screening(int round) {
    return round == screening_round || round == swapped_screening_round;
}

std::vector<Comparison*> unsettled(std::span<Comparison* const> comparisons) {
    std::vector<Comparison*> open;
    std::ranges::copy_if(comparisons, std::back_inserter(open), [](const Comparison* one) { return !one->settled; });
    return open;
}

std::vector<std::vector<Comparison*>> grouped_by_case(std::span<Comparison* const> comparisons) {
    std::vector<std::vector<Comparison*>> groups;
    for (Comparison* comparison : unsettled(comparisons)) {
        if (groups.empty() || groups.back().front()->task.id != comparison->task.id) groups.emplace_back();
        groups.back().push_back(comparison);
    }
    return groups;
}

std::vector<Comparison*> pointers_to(std::vector<Comparison>& comparisons) {
    std::vector<Comparison*> pointers;
    pointers.reserve(comparisons.size());
    for (Comparison& comparison : comparisons) pointers.push_back(&comparison);
    return pointers;
}

// A contender that two comparisons share, as when tuning chose the fallback, is timed once.
size_t enter(std::vector<Contender>& contenders, const Contender& contender) {
    const auto found = std::ranges::find_if(contenders, [&](const Contender& other) {
        return other.source == contender.source && other.config == contender.config;
    });
    if (found == contenders.end()) {
        contenders.push_back(contender);
        return contenders.size() - 1;
    }
    if (found->launches == 0) found->launches = contender.launches;  // a stored timing's count must be kept
    return found - contenders.begin();
}

TurnPlan turn_plan_for(std::span<Comparison* const> group, const DeviceInfo& device, int round, size_t cases) {
    const bool in_turns = std::ranges::any_of(group, [](const Comparison* one) { return one->rival.has_value(); });
    if (device.is_cpu()) return default_turn_plan(device, in_turns);
    const Measurement& tightest =
        std::ranges::min(group, {}, [](const Comparison* one) { return one->result.limit; })->result;
    const Limit limit{tightest.limit, tightest.limit_ns};
    // A turn costs far less than a round, so a suspect takes turns until their scatter hardly counts. In screening, the
    // bias of the processes outweighs what more turns would add.
    if (in_turns && !is_screening(round)) {
        // The last few suspects may spend as long on turns as a round spends on its processes.
        const double seconds = std::max(0.048, 0.2 / static_cast<double>(cases));
        return {.least_cycles = 8,
                .most_cycles = static_cast<int>(std::lround(seconds / 0.003)),
                .error_in_limits = 1.0 / 6,
                .most_seconds = seconds,
                .limit = limit};
    }
    return {.least_cycles = 5,
            .most_cycles = 16,
            .error_in_limits = in_turns ? 1.0 / 4 : 1.0 / 6,
            .most_seconds = 0.024,
            .limit = limit,
            // Only a few cases can hope to leave no suspect, which saves two rounds.
            .looks_closer = cases <= 32};
}

std::optional<Look> look_after(int round, bool recording) {
    if (round == (recording ? baseline_rounds : most_rounds + most_extra_rounds)) return Look::Last;
    if (recording || !is_look(round)) return std::nullopt;
    return round == most_rounds ? Look::LastUnlessWorthMore : Look::Early;
}

std::string round_name(int round, bool recording) {
    if (recording) return fmt::format("process {} of {}", round, baseline_rounds);
    if (round > most_rounds) return fmt::format("extra round {} of {}", round - most_rounds, most_extra_rounds);
    return fmt::format("confirming, round {} of up to {}", round, most_rounds);
}

}  // namespace

void DeviceTrial::run(const std::vector<Comparison*>& comparisons, std::vector<Comparison>& controls) {
    if (trial_.evidence != Evidence::ScreenFirst) return confirm(comparisons, controls, 1);
    // The node must be judged over the same rounds as the suspects, so screening times a copy of the controls.
    std::vector<Comparison> screened_controls = controls;
    const double scatter = screen(comparisons, screened_controls);
    const auto is_clear = [&] {
        return unsettled(comparisons).empty() && unsettled(pointers_to(screened_controls)).empty();
    };
    if (!is_clear()) screen_again(comparisons, controls, scatter);
    if (!is_clear()) return confirm(comparisons, controls, rounds_of_both_orders + 1);
    controls = std::move(screened_controls);
}

double DeviceTrial::screen(Group comparisons, std::vector<Comparison>& controls) {
    run_round(screening_round, "screening", comparisons, controls);
    std::vector<Comparison*> in_turns = unsettled(comparisons);
    std::erase_if(in_turns, [](const Comparison* one) { return !one->rival; });
    std::vector<Comparison> no_controls;
    if (!in_turns.empty()) run_round(swapped_screening_round, "screening in the other order", in_turns, no_controls);
    settle_screened(pointers_to(controls), judging(Look::Screening, {}));
    return settle_screened(comparisons, judging(Look::Screening, {}));
}

// These rounds are also the first of those that confirm.
void DeviceTrial::screen_again(Group comparisons, std::vector<Comparison>& controls, double scatter) {
    for (int number = 1; number <= rounds_of_both_orders; ++number)
        run_round(number, round_name(number, false), comparisons, controls);
    if (trial_.must_stop(rounds_of_both_orders)) return;
    Judging rules = judging(Look::Screening, {});
    rules.scatter = scatter;
    for (Comparison* comparison : comparisons) settle_screened_again(*comparison, rules);
}

void DeviceTrial::confirm(Group comparisons, std::vector<Comparison>& controls, int first_round) {
    const bool recording = trial_.evidence == Evidence::Record;
    for (int number = first_round; !trial_.must_stop(number); ++number) {
        run_round(number, round_name(number, recording), comparisons, controls);
        const std::optional<Look> look = look_after(number, recording);
        if (!look) continue;
        const Judging rules = judging(*look, comparisons);
        Judging eased = rules;
        eased.proved = count_proved_changes(comparisons, rules);
        for (Comparison* comparison : comparisons) settle_at_look(*comparison, comparison->rival ? eased : rules);
        // The controls run for as long as any case does, so their verdicts count only at the end.
        std::vector<Comparison> judged = controls;
        for (Comparison& control : judged) settle_at_look(control, rules);
        if (unsettled(comparisons).empty() && unsettled(pointers_to(judged)).empty()) {
            controls = std::move(judged);
            return;
        }
        if (look == Look::Last) return;
    }
}

Judging DeviceTrial::judging(Look look, Group comparisons) const {
    Judging rules{.look = look, .timings = timings_screened_, .host_limit = trial_.host_limit};
    for (const Comparison* comparison : comparisons) {
        const Strays strays = count_strays(comparison->result);
        rules.strays.base += strays.base;
        rules.strays.rounds += strays.rounds;
    }
    return rules;
}

// A source that has nothing left to time starts no process.
std::vector<TimingSource*> DeviceTrial::sources_in_use(Group comparisons,
                                                       const std::vector<Comparison>& controls) const {
    std::vector<TimingSource*> sources(trial_.sources.size());
    const auto use = [&](const Contender& contender) { sources[contender.source] = trial_.sources[contender.source]; };
    for (const Comparison& control : controls) use(control.subject);
    for (const Comparison* comparison : unsettled(comparisons)) {
        use(comparison->subject);
        if (comparison->rival) use(*comparison->rival);
    }
    return sources;
}

void DeviceTrial::run_round(int number, const std::string& stage, Group comparisons,
                            std::vector<Comparison>& controls) {
    const auto groups = grouped_by_case(comparisons);
    const bool journalled = is_screening(number) && trial_.journal != nullptr;
    progress_.begin(stage, groups.size());
    Round round(sources_in_use(comparisons, controls), device_, number);
    bool first_controls = true;
    const auto time_controls = [&] {
        for (Comparison* control : unsettled(pointers_to(controls)))
            time_group(round, {&control, 1}, first_controls, groups.size());
        first_controls = false;
    };
    size_t timed = 0;
    for (const std::vector<Comparison*>& group : groups) {
        if (trial_.must_stop(number)) return;
        if (!journalled || !recall(group, number)) {
            if (timed++ % cases_between_controls == 0) time_controls();
            const Stopwatch watch;
            time_group(round, group, true, groups.size());
            for (Comparison* comparison : group) {
                if (is_screening(number)) comparison->result.screening_seconds += watch.seconds();
            }
            if (journalled) remember(group, number);
        }
        progress_.advance();
    }
    time_controls();
}

void DeviceTrial::time_group(Round& round, Group group, bool new_process, size_t cases_in_round) const {
    std::vector<Contender> contenders;
    std::vector<std::pair<size_t, std::optional<size_t>>> places;
    TurnPlan plan = turn_plan_for(group, device_, round.number(), cases_in_round);
    plan.host_limit = trial_.host_limit;
    if (!is_screening(round.number())) plan.least_host_turns = 8;  // one misleading round can spoil a proof
    for (const Comparison* comparison : group) {
        places.emplace_back(enter(contenders, comparison->subject), std::nullopt);
        if (!comparison->rival) continue;
        const size_t rival = enter(contenders, *comparison->rival);
        places.back().second = rival;
        plan.rivals.emplace_back(places.back().first, rival);
    }
    const std::vector<TurnSeries> results = round.time(group.front()->task, contenders, plan);
    for (size_t i = 0; i < group.size(); ++i) {
        const auto [subject, rival] = places[i];
        add_samples(*group[i], results[subject], rival ? &results[*rival] : nullptr, new_process);
    }
}

std::string DeviceTrial::journal_key(const Comparison& comparison, int round) const {
    std::string key = fmt::format("{} {} {}", comparison.task.id, comparison.result.role, comparison.subject.config);
    const Contender last = comparison.rival.value_or(comparison.subject);
    if (last.source == 0 && !comparison.rival) return key;
    return fmt::format("{} {} {} {} {}", key, comparison.subject.source, round, trial_.sources[last.source]->identity(),
                       last.config);
}

bool DeviceTrial::recall(Group group, int round) const {
    const auto is_absent = [&](const Comparison* one) {
        return trial_.journal->recall(journal_key(*one, round)).is_null();
    };
    if (std::ranges::any_of(group, is_absent)) return false;
    for (Comparison* comparison : group) {
        const auto kept = trial_.journal->recall(journal_key(*comparison, round)).get<Measurement>();
        const TurnSeries own{.readied = {0, kept.method, kept.code, kept.verified, kept.host_ns, kept.workspace_bytes},
                             .launches = kept.launches,
                             .samples = kept.samples.at(kept.samples.size() - 1)};
        if (!comparison->rival) {
            add_samples(*comparison, own, nullptr, true);
            continue;
        }
        const Timing& base = kept.baseline.value();
        const TurnSeries rival{.readied = {0, base.method, base.code, true, base.host_ns, base.workspace_bytes},
                               .launches = base.launches,
                               .samples = kept.baseline_samples.at(kept.baseline_samples.size() - 1)};
        add_samples(*comparison, own, &rival, true);
    }
    return true;
}

// Failures are left out: they may have come from whatever killed the job, so they get another chance.
void DeviceTrial::remember(Group group, int round) const {
    for (const Comparison* comparison : group) {
        if (comparison->settled) continue;
        Measurement kept = comparison->result;
        if (!kept.host_samples.empty()) kept.host_ns = kept.host_samples.back();
        if (!kept.baseline_host_samples.empty()) kept.baseline->host_ns = kept.baseline_host_samples.back();
        trial_.journal->remember(journal_key(*comparison, round), kept);
    }
}

}  // namespace wavegate

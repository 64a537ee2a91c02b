#include "commands/run/check.h"

#include <fmt/format.h>

#include <algorithm>

#include "commands/run/questions.h"
#include "job/coverage.h"
#include "support/text.h"
#include "verdict/bounds.h"
#include "verdict/cards.h"
#include "verdict/cause.h"

namespace wavegate {
namespace {

std::string tuned_config(const Baseline& tuned, const CheckOptions& options, const std::string& id) {
    if (const auto retuned = options.retuned.find(id); retuned != options.retuned.end()) return retuned->second;
    const auto stored = tuned.cases.find(id);
    return stored == tuned.cases.end() ? "" : stored->second.timing.config;
}

// A waiver stays in the run for as long as it is in force, whether or not it is needed.
void apply_waiver(Measurement& measurement, const std::string& today) {
    if (!measurement.waiver) return;
    const Waiver& waiver = *measurement.waiver;
    const bool in_force = today <= waiver.until;
    const bool may_be_slow =
        measurement.verdict == Verdict::Inconclusive && !measurement.unstable && measurement.change > measurement.limit;
    const bool slow = measurement.change && (measurement.verdict == Verdict::Slower || may_be_slow);
    if (slow && in_force && *measurement.change <= waiver.ceiling) {
        measurement.verdict = Verdict::Waived;
    } else if (slow) {
        measurement.notes.push_back(in_force ? "over its waiver's ceiling of " + format_percent(waiver.ceiling)
                                             : "its waiver ended on " + waiver.until);
    }
    if (!in_force) measurement.waiver.reset();
}

class Check {
public:
    Check(const Job& job, const Baselines& baselines, const CheckOptions& options, Progress& progress)
        : job_(job),
          baselines_(baselines),
          options_(options),
          progress_(progress),
          run_(start_run(job, "the stored baselines", false)) {
        run_.add_environments(baselines.fallback.environments);
        run_.add_environments(baselines.tuned.environments);
    }

    RunBuilder run(const FallbackConfigs& checked_in) && {
        for (size_t row = 0; row < rows_.size(); ++row) ask_of_case(row, checked_in);
        build_tonights();
        if (options_.builds) find_bases(questions_, *options_.builds, trial_.sources, progress_);
        for (const Question& question : questions_) plan(question);
        plan_controls();
        describe_reference();

        const std::vector<TimingSource*> sources = trial_.sources;
        TrialOutcome outcome = run_trial(std::move(trial_), progress_);
        run_.fault(outcome.node_fault);
        if (outcome.node_fault.empty()) time_without_bases(outcome);
        judge_other_cards(outcome);
        gather(outcome);
        for (const TimingSource* source : sources) add_remarks(run_, *source);
        note_coverage(run_, job_, baselines_, options_.evidence == Evidence::Record);
        return std::move(run_);
    }

private:
    // Where a question's comparisons are in the trial.
    struct Place {
        size_t stored = 0;
        std::optional<size_t> in_turns;
        Footing footing = Footing::SameCard;
    };

    Question& ask(size_t row, const char* role, const std::string& config) {
        const JobCase& of = rows_[row];
        const auto& entries = baselines_.of(role).cases;
        const auto found = entries.find(of.task.id);
        const Limit limit = job_.limit_for(of.limit, false);
        Comparison alone{.task = of.task,
                         .subject = {.config = config},
                         .least_ns = least_possible_ns(of, job_.device()),
                         .result = {.role = role, .limit = limit.fraction, .limit_ns = limit.ns}};
        if (found == entries.end()) return questions_.emplace_back(Question{row, role, nullptr, alone});
        alone.result.baseline = found->second.timing;
        alone.subject.launches = std::min(found->second.timing.launches, most_launches);
        return questions_.emplace_back(Question{row, role, &found->second, alone, job_.device().target.chip});
    }

    void ask_of_case(size_t row, const FallbackConfigs& checked_in) {
        const std::string& id = rows_[row].task.id;
        const Offer offer = job_.source->offer(rows_[row].task);
        if (const std::string config = tuned_config(baselines_.tuned, options_, id); !config.empty()) {
            Comparison& tuned = ask(row, tuned_role, config).alone;
            if (offer.failure) {
                record_failure(tuned, *offer.failure);
            } else if (!offer.has(config)) {
                record_failure(tuned,
                               {Verdict::Skipped,
                                fmt::format("the tuned config {} no longer exists, so the fallback decides", config)});
                tuned.result.retune = true;
                tuned.result.cause = {Cause::Tuning};
            }
        }
        Comparison& fallback = ask(row, fallback_role, fallback_config(checked_in, id, offer)).alone;
        if (offer.failure) record_failure(fallback, *offer.failure);
    }

    void build_tonights() {
        std::vector<BuildJob> jobs;
        for (const Question& question : questions_) {
            if (!question.alone.settled) jobs.push_back({question.alone.task, question.alone.subject.config});
        }
        const std::vector<Built> builds = build_all(*job_.source, jobs, progress_);
        auto built = builds.begin();
        for (Question& question : questions_) {
            if (question.alone.settled) continue;
            if (built->failure) record_failure(question.alone, *built->failure);
            question.code = (built++)->code;
            if (!question.entry || question.alone.settled) continue;
            const Timing& stored = question.entry->timing;
            question.has_stored_code =
                stored.config == question.alone.subject.config && is_stored_code(question.code, *job_.source, question);
        }
    }

    const Timing* timing_on_this_card(const Question& question) const {
        if (!options_.card_timings) return nullptr;
        const auto& entries = options_.card_timings->of(question.role).cases;
        const auto found = entries.find(question.alone.task.id);
        if (found == entries.end()) return nullptr;
        const Timing& own = found->second.timing;
        const Timing& stored = question.entry->timing;
        return own.config == stored.config && own.method == stored.method && is_same_code(own.code, stored.code)
                   ? &own
                   : nullptr;
    }

    // Chooses the timing that the comparison is held to, and how closely.
    Footing hold_to_stored(const Question& question, Comparison& comparison) {
        Measurement& result = comparison.result;
        const bool is_baselines_code = question.has_stored_code || (options_.builds && question.why_no_base.empty());
        if (is_baselines_code) result.baseline->time_ns *= 1 + question.entry->debt;
        const Footing footing = footing_of(*result.baseline);
        if (footing == Footing::SameCard || (footing == Footing::OtherCard && question.has_stored_code)) return footing;
        if (const Timing* own = timing_on_this_card(question)) {
            result.baseline = *own;
            if (!is_baselines_code) result.baseline->time_ns /= 1 + question.entry->debt;
            run_.add_environments(options_.card_timings->of(question.role).environments);
            return Footing::SameCard;
        }
        return is_baselines_code ? Footing::OtherSoftware : Footing::SameCard;
    }

    void plan(const Question& question) {
        Place& place = places_.emplace_back();
        if (question.base) {
            const Limit limit = job_.limit_for(rows_[question.row].limit, true);
            place.in_turns = trial_.comparisons.size();
            Comparison& pair = trial_.comparisons.emplace_back(question.alone);
            pair.rival = question.base;
            pair.result = {.role = question.role,
                           .limit = limit.fraction,
                           .limit_ns = limit.ns,
                           .debt = std::max(0.0, question.entry->debt)};
            pair.result.waiver = question.entry->waiver;
        }
        place.stored = trial_.comparisons.size();
        Comparison& stored = trial_.comparisons.emplace_back(question.alone);
        if (question.base) stored.subject = *question.base;
        if (!question.entry || stored.settled) return;
        place.footing = hold_to_stored(question, stored);
        stored.result.limit = limit_on(place.footing, stored.result.limit, false);
    }

    // A looser --limit forgives the kernels, not the machine.
    double control_limit() const {
        const double usual = default_limit(job_.device().is_cpu(), false);
        return job_.source->drives_device() && job_.limit && job_.limit->ns == 0 ? std::min(job_.limit->fraction, usual)
                                                                                 : usual;
    }

    Footing footing_of(const Timing& stored) const {
        return footing_between(baseline_environment(run_.heading(), stored), run_.heading().environment);
    }

    void plan_controls() {
        if (!job_.source->drives_device() && !job_.controls) return;
        const size_t source = job_.controls ? trial_.sources.size() : 0;
        if (job_.controls) trial_.sources.push_back(job_.controls);
        for (const char* id : {arithmetic_control, bandwidth_control}) {
            Comparison& control = trial_.controls.emplace_back(Comparison{Task(id), {source}});
            control.result = {.role = "control", .limit = control_limit()};
            const auto entry = baselines_.fallback.controls.find(id);
            if (entry == baselines_.fallback.controls.end()) continue;
            const Timing& stored = control.result.baseline.emplace(entry->second.timing);
            control.subject.launches = std::min(stored.launches, most_launches);
            control.result.limit = limit_on(footing_of(stored), control_limit(), true);
        }
    }

    void describe_reference() {
        if (std::ranges::none_of(questions_, [](const Question& one) { return one.base.has_value(); })) return;
        run_.judge_against("the baseline's build, in turns", job_.limit_for(std::nullopt, true));
        // One reading of a command cannot clear a case, so screening would be wasted.
        if (!job_.source->drives_device() && trial_.evidence == Evidence::ScreenFirst)
            trial_.evidence = Evidence::ConfirmAll;
    }

    // Empty unless timing has shown that the baseline's build, or what was taken for it, cannot stand for it.
    static std::string fault_of_base(const Question& question, const Place& place, const TrialOutcome& outcome) {
        if (place.in_turns && outcome.comparisons[*place.in_turns].rival_failed)
            return "it fails here: " + outcome.comparisons[*place.in_turns].result.notes.front();
        const Measurement& timed = outcome.comparisons[place.stored].result;
        const bool differs =
            question.has_stored_code && timed.time_ns && !is_same_code(timed.code, question.entry->timing.code);
        return differs ? "the pack prepared other code than it built" : "";
    }

    // The stored timing then decides, as it must after a new runtime that an old build cannot use.
    void time_without_bases(TrialOutcome& outcome) {
        Trial again{.sources = {job_.source}, .devices = job_.devices, .evidence = options_.evidence, .is_built = true};
        std::vector<size_t> indices;
        for (size_t i = 0; i < questions_.size(); ++i) {
            Place& place = places_[i];
            Question& question = questions_[i];
            std::string fault = fault_of_base(question, place, outcome);
            if (fault.empty()) continue;
            question.why_no_base = std::move(fault);
            question.has_stored_code = false;
            place.in_turns.reset();
            place.footing = hold_to_stored(question, again.comparisons.emplace_back(question.alone));
            indices.push_back(place.stored);
        }
        if (indices.empty()) return;
        TrialOutcome alone = run_trial(std::move(again), progress_);
        run_.fault(alone.node_fault);
        for (size_t i = 0; i < indices.size(); ++i) outcome.comparisons[indices[i]] = std::move(alone.comparisons[i]);
    }

    void judge_other_cards(TrialOutcome& outcome) {
        std::vector<AcrossCards> timings;
        const auto add = [&](Comparison& comparison, Footing footing, double limit) {
            if (footing != Footing::SameCard && comparison.result.change)
                timings.push_back({comparison.task.id, &comparison.result, footing, limit});
        };
        for (Comparison& control : outcome.controls) {
            if (control.result.baseline) add(control, footing_of(*control.result.baseline), control_limit());
        }
        for (size_t i = 0; i < questions_.size(); ++i)
            add(outcome.comparisons[places_[i].stored], places_[i].footing, questions_[i].alone.result.limit);
        judge_across_cards(timings, run_);
    }

    // The first timing of a baseline's code on another card is what later software is held to there.
    void note_timing_of_card(const Question& question, const Place& place, const Measurement& stored) const {
        if (!options_.card_timings || place.footing == Footing::SameCard || stored.verdict != Verdict::Same ||
            timing_on_this_card(question))
            return;
        Baseline& baseline = options_.card_timings->of(question.role);
        Timing& timing = baseline.cases[question.alone.task.id].timing = question.entry->timing;
        timing.time_ns = *stored.time_ns;
        timing.date = run_.heading().started_at;
        timing.environment = add_environment(baseline, run_.heading().environment);
    }

    std::optional<Measurement> answer(const Question& question, const Place& place, TrialOutcome& outcome) const {
        Comparison& stored = outcome.comparisons[place.stored];
        Comparison& own = outcome.comparisons[place.in_turns.value_or(place.stored)];
        if (!own.settled || own.rival_failed) return std::nullopt;
        if (stored.result.change) note_timing_of_card(question, place, stored.result);
        Measurement result = place.in_turns ? merge_answers(std::move(own.result), stored.result, run_.heading())
                                            : std::move(own.result);
        if (!question.entry) return result;
        if (!result.time_ns) result.baseline = question.entry->timing;
        result.baseline->commit = question.entry->timing.commit;
        result.baseline->date = question.entry->timing.date;
        // It ran when the baseline was made.
        if (result.verdict == Verdict::Skipped && !result.retune) result.verdict = Verdict::Missing;
        result.waiver = question.entry->waiver;
        apply_waiver(result, run_.heading().started_at.substr(0, 10));
        return result;
    }

    void gather(TrialOutcome& outcome) {
        std::vector<CaseResult>& cases = run_.cases();
        std::map<std::string, size_t> without_base;
        for (size_t i = 0; i < questions_.size(); ++i) {
            const Question& question = questions_[i];
            std::optional<Measurement> measurement = answer(question, places_[i], outcome);
            if (!measurement) continue;
            if (cases.empty() || cases.back().id != question.alone.task.id)
                cases.push_back(case_result_for(rows_[question.row], job_.device()));
            cases.back().measurements.push_back(std::move(*measurement));
            if (!question.why_no_base.empty()) ++without_base[question.why_no_base];
        }
        for (Comparison& control : outcome.controls)
            run_.controls().push_back({.id = control.task.id, .measurements = {std::move(control.result)}});
        size_t count = 0;
        for (const auto& [why, timings] : without_base) {
            count += timings;
            run_.note(fmt::format("There is no baseline build for {}: {}.", count_of(timings, "timing"), why));
        }
        if (count > 0) run_.warn("no baseline build, so stored timings decide for " + count_of(count, "timing"));
    }

    const Job& job_;
    const Baselines& baselines_;
    const CheckOptions& options_;
    Progress& progress_;
    RunBuilder run_;
    const std::vector<JobCase> rows_ = job_.cases();
    std::vector<Question> questions_;
    std::vector<Place> places_;  // one for each question
    Trial trial_{.sources = {job_.source},
                 .devices = job_.devices,
                 .evidence = options_.evidence,
                 .journal = options_.journal,
                 .is_built = true,
                 .host_limit = job_.host_limit};
};

}  // namespace

RunBuilder check_against_baselines(const Job& job, const Baselines& baselines, const FallbackConfigs& checked_in,
                                   const CheckOptions& options, Progress& progress) {
    return Check(job, baselines, options, progress).run(checked_in);
}

}  // namespace wavegate

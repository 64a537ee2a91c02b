// One pack on one open device: holds the present case, and the contenders that are ready for turns.
#pragma once

#include <map>

#include "worker/candidate.h"

namespace wavegate {

class Runner {
public:
    Runner(Pack& pack, const DeviceInfo& info, const Method& method, Patiently patiently);

    // What earlier processes have shown.
    struct Earlier {
        std::set<uint64_t> right_outputs;  // of the case
        double proved_ns = 0;              // the contender's rough time, if it has passed every check
        bool is_proved = false;            // with the binary that it launches here
    };

    // Verifies the contender first. Moving to another case drops the contenders of the one before; controls stay.
    Readied prepare(const std::string& id, const std::string& config, const Earlier& earlier);
    TurnTime turn(const std::string& id, const std::string& config, int launches);
    TurnTime host_turn(const std::string& config, int core);
    // Puts the contender through the remaining checks, and drops it.
    void recheck(const std::string& id, const std::string& config, const Earlier& earlier);
    void release(const std::string& config) { candidates_.erase(config); }
    // Of the present case.
    std::set<uint64_t> right_outputs() { return data_ ? data_->right_outputs() : std::set<uint64_t>{}; }

private:
    Readied prepare_control(const std::string& id);
    void move_to_case(const std::string& id);

    Pack& pack_;
    Method method_;
    Patiently patiently_;
    std::unique_ptr<Device> device_;
    MemoryPool pool_;
    Ballast ballast_;
    std::map<std::string, TurnTimer> controls_;
    Case problem_;
    std::optional<CaseData> data_;
    std::map<std::string, std::unique_ptr<Candidate>> candidates_;
};

}  // namespace wavegate

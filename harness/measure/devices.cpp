#include "measure/devices.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "contenders/worker_client.h"
#include "measure/kfd_topology.h"
#include "model/failure.h"
#include "model/value_json.h"
#include "support/places.h"
#include "support/text.h"
#include "verdict/cause.h"

namespace wavegate {
namespace {

bool is_device_name(const std::string& name) {
    const std::vector<std::string> parts = split(name, ':');
    if (parts.empty() || parts.size() > 2 || (parts[0] != "cpu" && parts[0] != "hip" && parts[0] != "cuda"))
        return false;
    if (parts.size() == 1) return true;
    const std::vector<std::string> numbers = split(parts[1], '-');
    return !numbers.empty() && numbers.size() <= (parts[0] == "cpu" ? 2 : 1) &&
           std::ranges::all_of(numbers, [](const std::string& number) { return parse_integer(number).has_value(); });
}

std::vector<DeviceInfo> named_devices(const std::string& wanted, const DeviceProbe& probe) {
    const std::vector<std::string> names = split(wanted, ',');
    if (names.empty() || !std::ranges::all_of(names, is_device_name)) {
        throw InputError(
            fmt::format("--device '{}': use auto, all, cpu, cpu:CORE, cpu:FIRST-LAST, hip:N or cuda:N, or "
                        "several with commas between",
                        wanted));
    }
    std::vector<DeviceInfo> devices;
    std::map<std::string, std::vector<DeviceInfo>> probed;
    for (const std::string& name : names) {
        const std::vector<std::string> parts = split(name, ':');
        const std::string group = parts[0] == "cpu" ? name : parts[0];
        try {
            if (!probed.contains(group)) probed[group] = probe(group);
        } catch (const NodeFault& fault) {
            throw NodeFault(fmt::format("no device {}: {}", name, fault.what()));
        }
        const size_t index = parts[0] == "cpu" || parts.size() == 1 ? 0 : *parse_integer(parts[1]);
        if (index >= probed[group].size()) {
            throw NodeFault(
                fmt::format("no device {}: this job sees {}", name, count_of(probed[group].size(), group + " device")));
        }
        devices.push_back(probed[group][index]);
    }
    return devices;
}

std::vector<DeviceInfo> best_devices(bool all, const std::string& chip, Progress& progress, const DeviceProbe& probe) {
    if (chip == "cpu") return probe("cpu");
    std::vector<DeviceInfo> gpus;
    std::vector<std::string> reasons;
    for (const char* backend : {"hip", "cuda"}) {
        try {
            std::ranges::move(probe(backend), std::back_inserter(gpus));
        } catch (const NodeFault& fault) {
            reasons.push_back(fmt::format("{}: {}", backend, fault.what()));
        }
    }
    if (gpus.empty()) {
        const std::string absence = fmt::format("no GPU was found ({})", join(reasons, "; "));
        if (!chip.empty()) throw NodeFault(fmt::format("the job expects {}, but {}", chip, absence));
        progress.say("Using the CPU: " + absence);
        return probe("cpu");
    }
    // The expected chip comes first, or else the largest, which passes over a processor's built-in graphics.
    const DeviceInfo best = std::ranges::max(gpus, {}, [&](const DeviceInfo& gpu) {
        return std::pair{chip_matches(chip, gpu.target.chip), gpu.target.compute_units};
    });
    if (!all) return {best};
    std::set<std::vector<std::string>> cards;
    std::erase_if(gpus, [&](const DeviceInfo& gpu) {
        // Partitions and dies of one card share its power, so only the first is used.
        if (device_class(gpu) == device_class(best)) return !cards.insert(gpu.lock_names).second;
        progress.say(fmt::format("Leaving out {}, a {}: one run has one class of device", gpu.name, device_class(gpu)));
        return true;
    });
    return gpus;
}

// An old runtime may know a processor's built-in graphics, and not the card beside it.
std::string why_not_offered(const std::string& chip, const DeviceInfo& offered) {
    for (const DriverGpu& gpu : read_driver_gpus()) {
        const std::string reason = runtime_too_old_for(gpu.chip, fact(offered.environment, "runtime"));
        if (chip_matches(chip, gpu.chip) && !reason.empty()) return "; " + reason;
    }
    return "";
}

void check_devices(const std::vector<DeviceInfo>& devices, const std::string& chip) {
    std::set<std::string> taken;
    for (const DeviceInfo& device : devices) {
        if (!chip.empty() && !chip_matches(chip, device.target.chip)) {
            throw NodeFault(fmt::format("the job expects {}, but {} is {}{}", chip, device.name, device_class(device),
                                        why_not_offered(chip, device)));
        }
        if (device_class(device) != device_class(devices.front())) {
            throw InputError(fmt::format("--device names a {} and a {}; make one run for each class",
                                         device_class(devices.front()), device_class(device)));
        }
        for (const std::string& part : device.lock_names) {
            if (!taken.insert(part).second) {
                const char* mend = device.is_cpu() ? "name each once, as in cpu:0,cpu:1"
                                                   : "a card's dies and partitions share its power, so name one";
                throw InputError(fmt::format("--device names {} twice; {}", part, mend));
            }
        }
    }
}

}  // namespace

std::vector<DeviceInfo> probe_devices(const std::string& name) {
    try {
        Json request;
        request["name"] = name;
        auto worker = std::make_unique<WorkerClient>(Seconds(120));
        std::vector<DeviceInfo> devices = worker->ask("devices", std::move(request)).at("devices");
        // NVIDIA's driver shuts a card down when its last process ends, and takes 0.2 s to start it again.
        static std::unique_ptr<WorkerClient> driver_holder;
        if (name == "cuda") driver_holder = std::move(worker);
        for (DeviceInfo& device : devices) {
            if (!device.is_cpu()) device = with_chip_facts(std::move(device));
        }
        return devices;
    } catch (const ContenderFailed& failed) {
        throw NodeFault(failed.what());
    } catch (const NodeFault& fault) {
        throw NodeFault(fault.what() + why_unseen(read_driver_gpus(), fault.what()));
    }
}

std::vector<DeviceInfo> choose_devices(const std::string& wanted, const std::string& chip, Progress& progress,
                                       const DeviceProbe& probe) {
    if (!chip.empty() && !is_chip_selector(chip)) require_chip(chip);
    const bool choose = wanted == "auto" || wanted == "all";
    std::vector<DeviceInfo> devices =
        choose ? best_devices(wanted == "all", chip, progress, probe) : named_devices(wanted, probe);
    check_devices(devices, chip);
    // A runtime may list a card before it can run on it. It may also work, so the job goes on.
    const DeviceInfo& first = devices.front();
    const std::string too_old = runtime_too_old_for(first.target.chip, fact(first.environment, "runtime"));
    if (!too_old.empty()) progress.say("warning: " + too_old);
    return devices;
}

std::vector<FileLock> lock_device(const DeviceInfo& device, Progress& progress) {
    std::vector<FileLock> locks;
    if (device.lock_names.empty()) return locks;
    std::error_code ignored;
    if (fs::create_directories(lock_folder(), ignored)) {
        fs::permissions(lock_folder(), fs::perms::all | fs::perms::sticky_bit, ignored);  // every user's jobs share it
    }
    // Every job takes cores in rising order, so two cannot each wait for the other.
    for (const std::string& name : device.lock_names) {
        const fs::path path = lock_folder() / (name + ".lock");
        locks.push_back(FileLock::acquire(path, [&] {
            progress.say(fmt::format("Waiting for another job to finish with {} ({})", device.name, path.string()));
        }));
    }
    return locks;
}

}  // namespace wavegate

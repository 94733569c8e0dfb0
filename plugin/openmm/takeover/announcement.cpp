#include "openmm/takeover/announcement.h"

#include "openmm/dispatch/context_engine.h"
#include "openmm/dispatch/context_record.h"
#include "openmm/support/private_integrator.h"

#include <openmm/internal/CustomNonbondedForceImpl.h>

#include <sys/file.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <mutex>

using OpenMM::ContextImpl;

namespace fastnb {
namespace {

// wrappers/python/fastnb/_cli/run.py makes the log: a deleted file that the job's first process keeps open.
constexpr const char *LOG_VARIABLE = "_FASTNB_RUN_LOG", *LOG_NAME = "/fastnb-run-log-";

// Whether no other process of the job has said this. Without the log, each process speaks for itself.
bool addToLog(const std::string &log, const std::string &line) {
    // It is a link in /proc, which may lead anywhere once that process has ended, or on another machine.
    std::error_code error;
    if (std::filesystem::read_symlink(log, error).string().find(LOG_NAME) == std::string::npos)
        return true;
    const auto close = [](FILE *file) { (void)std::fclose(file); };
    const std::unique_ptr<FILE, decltype(close)> file(std::fopen(log.c_str(), "r+e"), close);
    if (!file)
        return true;
    flock(fileno(file.get()), LOCK_EX);
    std::string said;
    for (int letter = std::fgetc(file.get()); letter != EOF; letter = std::fgetc(file.get()))
        said += char(letter);
    if (said.find(line) != std::string::npos)
        return false;
    (void)std::fputs(line.c_str(), file.get());
    return true;
}

// A job may make thousands of Contexts.
void sayOnce(const std::string &log, const std::string &message) {
    static std::mutex mutex;
    static std::set<std::string> said;
    const std::string line = "fastnb: " + message + "\n";
    const std::lock_guard lock(mutex);
    if (said.insert(line).second && addToLog(log, line))
        (void)std::fputs(line.c_str(), stderr);
}

struct Outcome {
    std::string name;
    bool isOurs;
    std::string reason;
};

Outcome outcomeOf(ContextImpl &context, const RecordedForce &force) {
    if (force.dispatcher != nullptr) {
        Record record;
        force.dispatcher->describe(record);
        return {force.name, record.texts["engine"] == "fastnb", record.texts["reason"]};
    }
    if (force.custom != nullptr)
        return {force.name, force.custom->assignment().route != Route::Stock,
                force.custom->assignment().reason};
    return {force.name, false,
            force.isNonbonded() ? absenceOfPlugin(context) : "fastnb computes no Custom pair force there"};
}

std::string sentence(const Outcome &outcome, const std::string &platform) {
    return outcome.isOurs ? "accelerated " + outcome.name + " on " + platform
                          : "left " + outcome.name + " to OpenMM on " + platform + ": " + outcome.reason;
}

std::string clausesAbout(const std::vector<Outcome> &customs) {
    std::string absorbed, left;
    for (const Outcome &custom : customs) {
        std::string &names = custom.isOurs ? absorbed : left;
        names += (names.empty() ? "" : ", ") + custom.name;
    }
    return (absorbed.empty() ? "" : "; absorbed " + absorbed) +
           (left.empty() ? "" : "; left " + left + " to OpenMM");
}

void announce(const std::string &log, ContextImpl &context) {
    std::vector<Outcome> nonbonded, customs;
    const auto record = recordOf(context);
    for (const RecordedForce &force : record->forces) {
        if (force.isNonbonded())
            nonbonded.push_back(outcomeOf(context, force));
        else if (dynamic_cast<OpenMM::CustomNonbondedForceImpl *>(&force.impl) != nullptr)
            customs.push_back(outcomeOf(context, force));
    }
    const std::string clauses = nonbonded.empty() ? "" : clausesAbout(customs);
    for (const Outcome &outcome : nonbonded.empty() ? customs : nonbonded)
        sayOnce(log, sentence(outcome, context.getPlatform().getName()) + clauses);
}

} // namespace

void announceWhenComplete(ContextImpl &context) {
    const char *const log = std::getenv(LOG_VARIABLE); // NOLINT(concurrency-mt-unsafe)
    if (log != nullptr && dynamic_cast<const PrivateIntegrator *>(&context.getIntegrator()) == nullptr)
        ContextEngine::of(context).onComplete = [path = std::string(log)](ContextImpl &complete) {
            announce(path, complete);
        };
}

} // namespace fastnb

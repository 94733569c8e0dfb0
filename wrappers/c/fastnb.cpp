#include "fastnb.h"

#include "guard.h"
#include "openmm/analysis/describe.h"
#include "openmm/analysis/explain.h"
#include "openmm/analysis/pressure.h"
#include "openmm/convert/accelerate.h"
#include "openmm/dispatch/compile_time.h"
#include "openmm/takeover/install.h"
#include "openmm/takeover/settings.h"

#include <openmm/Integrator.h>

#include <algorithm>
#include <cstdio>
#include <limits>
#include <ostream>

using fastnb::cleared;
using fastnb::guard;
using fastnb::unwrap;
using OpenMM::Context;
using OpenMM::NonbondedForce;

struct fastnb_report {
    std::vector<fastnb::Record> records;
};

namespace {

// Fixed, so that recording a failure can't fail. It has room for a kernel compiler's log.
thread_local char errorMessage[16384];

// Fills the caller's memory, and goes on counting when that is full.
struct CountingBuffer : std::streambuf {
    char *memory = nullptr;
    size_t capacity = 0, size = 0;

    std::streamsize xsputn(const char *bytes, std::streamsize count) override {
        if (size < capacity)
            std::copy_n(bytes, std::min(static_cast<size_t>(count), capacity - size), memory + size);
        size += static_cast<size_t>(count);
        return count;
    }

    int_type overflow(int_type character) override {
        const char byte = traits_type::to_char_type(character);
        xsputn(&byte, 1);
        return character;
    }
};

template <class Fields>
const typename Fields::mapped_type *findField(const fastnb_report *report, int record, const char *field,
                                              Fields fastnb::Record::*kind) {
    if (record < 0 || record >= fastnb_report_count(report) || field == nullptr)
        return nullptr;
    const Fields &fields = report->records[record].*kind;
    const auto found = fields.find(field);
    return found == fields.end() ? nullptr : &found->second;
}

} // namespace

fastnb_status fastnb::fail(fastnb_status status, const char *message) {
    (void)std::snprintf(errorMessage, sizeof errorMessage, "%s", message);
    return status;
}

const char *fastnb_error_message() {
    return errorMessage;
}

const char *fastnb_version() {
    return RELEASE;
}

fastnb_status fastnb_check_openmm_version() {
    return guard([] {});
}

int fastnb_report_count(const fastnb_report *report) {
    return report == nullptr ? 0 : int(report->records.size());
}

const char *fastnb_report_text(const fastnb_report *report, int record, const char *field) {
    const std::string *const text = findField(report, record, field, &fastnb::Record::texts);
    return text == nullptr ? nullptr : text->c_str();
}

double fastnb_report_number(const fastnb_report *report, int record, const char *field) {
    const double *const number = findField(report, record, field, &fastnb::Record::numbers);
    return number == nullptr ? std::numeric_limits<double>::quiet_NaN() : *number;
}

void fastnb_report_destroy(fastnb_report *report) {
    delete report;
}

fastnb_status fastnb_accelerate(OpenMM_System *system, fastnb_report **report) {
    return guard([&] {
        if (report != nullptr)
            *report = nullptr;
        auto result = std::make_unique<fastnb_report>();
        result->records = fastnb::accelerate(unwrap<OpenMM::System>(system, "system"));
        if (report != nullptr)
            *report = result.release();
    });
}

void fastnb_release_absorbed(const OpenMM_System * /*system*/) {}

fastnb_status fastnb_enable(int always) {
    return fastnb_enable_with(always != 0 ? FASTNB_ENABLE_ALWAYS : 0);
}

fastnb_status fastnb_enable_with(int options) {
    using fastnb::Takeover;
    return guard([&] {
        if ((options & ~(FASTNB_ENABLE_ALWAYS | FASTNB_ENABLE_NO_ABSORB | FASTNB_ENABLE_NO_WHOLE_STEP)) != 0)
            throw fastnb::Error(FASTNB_INVALID, "unknown options: " + std::to_string(options));
        fastnb::installOnNewPlatforms();
        fastnb::setTakeover((options & FASTNB_ENABLE_ALWAYS) != 0 ? Takeover::Always : Takeover::WhereFaster,
                            (options & FASTNB_ENABLE_NO_ABSORB) == 0,
                            (options & FASTNB_ENABLE_NO_WHOLE_STEP) == 0);
    });
}

fastnb_status fastnb_disable() {
    return guard([] { fastnb::setTakeover(fastnb::Takeover::None); });
}

fastnb_status fastnb_install(OpenMM_Platform *platform) {
    return guard([&] { fastnb::install(unwrap<OpenMM::Platform>(platform, "platform")); });
}

fastnb_status fastnb_describe(OpenMM_Context *context, fastnb_report **report) {
    return guard([&] {
        auto *&result = cleared(report, "report");
        result = new fastnb_report{fastnb::describe(unwrap<Context>(context, "context"))};
    });
}

fastnb_status fastnb_explain(OpenMM_Context *context, fastnb_report **report) {
    return guard([&] {
        auto *&result = cleared(report, "report");
        result = new fastnb_report{fastnb::explain(unwrap<Context>(context, "context"))};
    });
}

fastnb_status fastnb_compile_seconds(double *seconds) {
    return guard([&] {
        fastnb::required(seconds, "seconds");
        *seconds = fastnb::compileSeconds();
    });
}

fastnb_status fastnb_time_stages(OpenMM_Context *context, int on) {
    return guard([&] { fastnb::timeStages(unwrap<Context>(context, "context"), on != 0); });
}

fastnb_status fastnb_pressure_tensor(OpenMM_Context *context, double pressure[3][3]) {
    return guard([&] {
        fastnb::required(pressure, "pressure");
        fastnb::computePressureTensor(unwrap<Context>(context, "context"), pressure);
    });
}

fastnb_status fastnb_context_create(const OpenMM_System *system, OpenMM_Integrator *integrator,
                                    OpenMM_Platform *platform, const OpenMM_PropertyArray *properties,
                                    OpenMM_Context **context) {
    using Properties = std::map<std::string, std::string>;
    return guard([&] {
        auto *&result = cleared(context, "context");
        const auto &definition = unwrap<const OpenMM::System>(system, "system");
        auto &stepper = unwrap<OpenMM::Integrator>(integrator, "integrator");
        Context *created = nullptr;
        if (platform == nullptr && properties == nullptr)
            created = new Context(definition, stepper);
        else
            created = new Context(definition, stepper, unwrap<OpenMM::Platform>(platform, "platform"),
                                  properties == nullptr ? Properties()
                                                        : unwrap<const Properties>(properties, "properties"));
        result = reinterpret_cast<OpenMM_Context *>(created);
    });
}

fastnb_status fastnb_context_set_positions(OpenMM_Context *context, const OpenMM_Vec3Array *positions) {
    return guard([&] {
        unwrap<Context>(context, "context")
            .setPositions(unwrap<const std::vector<OpenMM::Vec3>>(positions, "positions"));
    });
}

fastnb_status fastnb_context_get_state(const OpenMM_Context *context, int types, int enforce_periodic_box,
                                       int groups, OpenMM_State **state) {
    return guard([&] {
        auto *&result = cleared(state, "state");
        result = reinterpret_cast<OpenMM_State *>(new OpenMM::State(
            unwrap<const Context>(context, "context").getState(types, enforce_periodic_box != 0, groups)));
    });
}

fastnb_status fastnb_context_create_checkpoint(OpenMM_Context *context, char *buffer, size_t capacity,
                                               size_t *size) {
    return guard([&] {
        fastnb::required(size, "size") = 0;
        CountingBuffer bytes;
        bytes.memory = capacity == 0 ? nullptr : &fastnb::required(buffer, "buffer");
        bytes.capacity = capacity;
        std::ostream stream(&bytes);
        unwrap<Context>(context, "context").createCheckpoint(stream);
        *size = bytes.size;
    });
}

fastnb_status fastnb_integrator_step(OpenMM_Integrator *integrator, int steps) {
    return guard([&] { unwrap<OpenMM::Integrator>(integrator, "integrator").step(steps); });
}

fastnb_status fastnb_force_update_parameters(OpenMM_NonbondedForce *force, OpenMM_Context *context) {
    return guard([&] {
        unwrap<NonbondedForce>(force, "force").updateParametersInContext(unwrap<Context>(context, "context"));
    });
}

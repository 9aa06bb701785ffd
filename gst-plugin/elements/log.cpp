// fctflog writes the poses that fctfdetect attached as JSON Lines, and passes the frames on.
//
//   gst-launch-1.0 filesrc location=cats.mp4 ! decodebin ! fctfdetect ! fctflog location=cats.jsonl ! fakesink

#include "elements/log.h"

#include <array>
#include <utility>

#include <fctf/json.h>

#include "base/line_file.h"
#include "meta/event_ledger.h"
#include "meta/messages.h"
#include "meta/pose_meta.h"

namespace fctf::gst {
namespace {

enum Mode : int { Frames, Cats, Events };

GType modeType() {
    static constexpr std::array<GEnumValue, 4> kValues{{{Frames, "Every frame", "frames"},
                                                        {Cats, "Frames with cats or events", "cats"},
                                                        {Events, "Frames with events", "events"},
                                                        {}}};
    return g_enum_register_static("GstFctfLogMode", kValues.data());
}

class Log : public Element {
public:
    Log(GstBaseTransform* base, Properties& properties)
        : Element(base, properties), file_(properties.now().text("location"), properties.now().flag("append")) {}

    void process(GstBuffer* buffer) override {
        if (const std::optional<FrameReport> report = poseMetaOf(buffer)) {
            write(ledger_.arrive(*report));
        } else if (!std::exchange(warned_, true)) {
            warn("frames have no poses to log; put fctfdetect before fctflog, with no crop, flip or mixer between");
        }
    }

    void onEvent(GstEvent* event) override {
        if (const std::optional<FrameReport> report = reportAnnouncedBy(event)) {
            ledger_.announce(*report);
        } else if (GST_EVENT_TYPE(event) == GST_EVENT_EOS) {
            write(ledger_.takeRest());
        }
    }

    void stop() override { write(ledger_.takeRest()); }

private:
    void write(const std::vector<FrameReport>& reports) {
        const int mode = properties_.now().value("mode", g_value_get_enum);
        for (const FrameReport& report : reports) {
            if (mode == Frames || !report.events.empty() || (mode == Cats && !report.cats.empty())) {
                file_.write(toJson(report));
            }
        }
    }

    EventLedger ledger_;
    LineFile file_;
    bool warned_ = false;
};

} // namespace

const ElementClass& logClass() {
    static const auto* const kClass = new ElementClass{
        .name = "fctflog",
        .typeName = "GstFctfLog",
        .longName = "Cat pose log",
        .classification = "Filter/Analyzer/Video",
        .description = "Writes what fctfdetect found as JSON Lines",
        .sinkCaps = "ANY",
        .sourceCaps = "ANY",
        .properties = {g_param_spec_string("location", "Location", "The file to write; - for standard output", "-",
                                           kSetBeforeStart),
                       g_param_spec_enum("mode", "Mode", "Which frames get a line", modeType(), Frames, kSetAnyTime),
                       g_param_spec_boolean("append", "Append", "Add to the file in place of emptying it", FALSE,
                                            kSetBeforeStart)},
        .onlyWatches = true,
        .start = startElement<Log>,
    };
    return *kClass;
}

} // namespace fctf::gst

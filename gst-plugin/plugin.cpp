#include "element.h"
#include "pose_meta.h"

// GST_PLUGIN_DEFINE reads it.
#define PACKAGE "fctf"

namespace {

gboolean initPlugin(GstPlugin* plugin) {
    using namespace fctf::gst;
    registerPoseMeta();
    return static_cast<gboolean>(registerElement(plugin, detectClass()) && registerElement(plugin, overlayClass()) &&
                                 registerElement(plugin, logClass()) && registerElement(plugin, cropClass()));
}

} // namespace

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, fctf, "Finds cats and their poses in video", initPlugin,
                  FCTF_VERSION, "MIT/X11", PACKAGE, "The fctf project")

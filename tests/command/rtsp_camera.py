"""rtsp_camera.py PORT PICTURE: a camera on the loopback address that always shows the picture."""
import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

Gst.init(None)
media = GstRtspServer.RTSPMediaFactory()
media.set_launch(f"( filesrc location={sys.argv[2]} ! pngdec ! imagefreeze is-live=true ! videoconvert ! "
                 "video/x-raw,format=I420,framerate=15/1 ! x264enc tune=zerolatency ! rtph264pay name=pay0 )")
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=sys.argv[1])
server.get_mount_points().add_factory("/cat", media)
server.attach(None)
GLib.MainLoop().run()

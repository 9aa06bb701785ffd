"""rtsp_camera.py PORT PICTURE [USER PASSWORD]: a camera on the loopback address, with sound, at /cat.

It shows the picture, and then each one whose name comes on standard input."""
import sys
import threading

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

Gst.init(None)
port, picture, *login = sys.argv[1:]
overlays = []


def configure(_factory, media):
    overlays.append(media.get_element().get_by_name("overlay"))
    overlays[-1].props.location = picture


def follow_input():
    global picture
    for line in sys.stdin:
        picture = line.strip()
        for overlay in overlays:
            overlay.props.location = picture


media = GstRtspServer.RTSPMediaFactory()
media.set_launch("( videotestsrc is-live=true ! video/x-raw,format=I420,width=320,height=240,framerate=10/1 ! "
                 "gdkpixbufoverlay name=overlay ! x264enc tune=zerolatency speed-preset=ultrafast key-int-max=10 ! "
                 "rtph264pay name=pay0 audiotestsrc is-live=true ! alawenc ! rtppcmapay name=pay1 )")
media.connect("media-configure", configure)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
if login:
    token = GstRtspServer.RTSPToken()
    token.set_string("media.factory.role", "viewer")
    auth = GstRtspServer.RTSPAuth()
    auth.add_basic(GstRtspServer.RTSPAuth.make_basic(*login), token)
    server.set_auth(auth)
    rights = GstRtspServer.RTSPPermissions()
    for right in ("access", "construct"):
        rights.add_permission_for_role("viewer", f"media.factory.{right}", True)
    media.set_permissions(rights)
server.get_mount_points().add_factory("/cat", media)
server.attach(None)
threading.Thread(target=follow_input, daemon=True).start()
GLib.MainLoop().run()

"""An RTSP camera on the loopback address: rtsp.py PORT PASSWORD. It prints its port, which 0 leaves open."""

import sys

import gi

gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

PIPELINE = (
    "videotestsrc is-live=true pattern=ball ! video/x-raw,format=I420,width=320,height=240,framerate=30/1"
    " ! x264enc tune=zerolatency key-int-max=15 ! rtph264pay name=pay0"
)


def main() -> None:
    port, password = sys.argv[1:]
    Gst.init(None)
    factory = GstRtspServer.RTSPMediaFactory()
    factory.set_launch(PIPELINE)
    server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
    if password:
        rights = "viewer, media.factory.access=true, media.factory.construct=true"
        factory.add_role_from_structure(Gst.Structure.new_from_string(rights))
        token = GstRtspServer.RTSPToken()
        token.set_string("media.factory.role", "viewer")
        login = GstRtspServer.RTSPAuth()
        login.add_basic(GstRtspServer.RTSPAuth.make_basic("admin", password), token)
        server.set_auth(login)
    server.get_mount_points().add_factory("/stream", factory)
    server.attach(None)
    print(server.get_bound_port(), flush=True)
    GLib.MainLoop().run()


if __name__ == "__main__":
    main()

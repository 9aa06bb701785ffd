"""What the Python examples share: running a pipeline and reading fctfdetect's messages."""
import json
import os
from collections.abc import Iterator
from typing import Any

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst  # noqa: E402

__all__ = ["Gst", "PipelineError", "pipeline_for", "reports"]

Gst.init(None)

Report = dict[str, Any]


class PipelineError(Exception):
    pass


def pipeline_for(source: str, sink: str) -> Any:
    """Searches a file or a URI, with any properties in FCTF_OPTIONS, and hands the frames to `sink`."""
    try:
        pipeline = Gst.parse_launch("uridecodebin name=source ! videoconvert ! "
                                    f"fctfdetect {os.environ.get('FCTF_OPTIONS', '')} track=true ! {sink}")
    except GLib.Error as error:
        raise PipelineError(error.message) from error
    pipeline.get_by_name("source").props.uri = source if Gst.uri_is_valid(source) else Gst.filename_to_uri(source)
    return pipeline


def reports(pipeline: Any) -> Iterator[Report]:
    """Runs the pipeline to its end, and gives the report of each frame that has cats or events."""
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while True:
            # Waiting in short steps lets Ctrl-C through.
            message = pipeline.get_bus().timed_pop(Gst.SECOND // 5)
            if message is None:
                continue
            if message.type == Gst.MessageType.EOS:
                return
            if message.type == Gst.MessageType.ERROR:
                raise PipelineError(message.parse_error()[0].message)
            if message.has_name("fctf"):
                yield json.loads(message.get_structure().get_string("json"))
    finally:
        pipeline.set_state(Gst.State.NULL)

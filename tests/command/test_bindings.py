"""Plain PyGObject, without gst-python's overrides, reads every typed field."""
import json
import os
import unittest
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

Gst.init(None)
TOY_MODEL = Path(os.environ["FCTF_TOY_MODEL"])


def fields_of(structure):
    fields = {}
    for name in map(structure.nth_field_name, range(structure.n_fields())):
        if name in ("cats", "events"):
            _, items = structure.get_array(name)
            fields[name] = [fields_of(items.get_nth(i)) for i in range(items.n_values)]
        else:
            fields[name] = structure.get_value(name)
    return fields


class Bindings(unittest.TestCase):
    def setUp(self):
        pipeline = Gst.parse_launch(f"filesrc location={TOY_MODEL.with_name('toy-cat.png')} ! pngdec ! imagefreeze "
                                    f"num-buffers=3 ! fctfdetect model={TOY_MODEL} source=flap ! appsink name=sink")
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        pipeline.set_state(Gst.State.PLAYING)
        self.metas, self.messages = [], []
        while sample := pipeline.get_by_name("sink").emit("pull-sample"):
            self.metas.append(fields_of(sample.get_buffer().get_custom_meta("FctfPoseMeta").get_structure()))
        while message := pipeline.get_bus().pop_filtered(Gst.MessageType.ELEMENT):
            self.messages.append(fields_of(message.get_structure()))

    def test_the_metas_fields_say_what_its_json_does(self):
        meta = self.metas[0]
        line = json.loads(meta["json"])
        for name in ("frame", "pts", "fresh", "width", "height", "source", "events"):
            self.assertEqual(meta[name], line[name])
        [fields], [cat] = meta["cats"], line["cats"]
        self.assertEqual(fields["id"], cat["id"])
        self.assertAlmostEqual(fields["score"], cat["score"])
        self.assertIs(fields["entered"], cat["entered"])
        for part in ("body", "head", "belly"):
            for name, value in cat[part].items():
                self.assertAlmostEqual(fields[f"{part}-{name}"], value, delta=0.006)

    def test_messages_repeat_the_metas_and_end_with_the_leave(self):
        self.assertEqual(len(self.messages), len(self.metas) + 1)
        for meta, message in zip(self.metas, self.messages):
            self.assertEqual({name: message[name] for name in meta}, meta)
        self.assertEqual(self.messages[1]["stream-time"], Gst.SECOND // 25)
        [leave] = self.messages[-1]["events"]
        self.assertAlmostEqual(leave.pop("duration"), 0.08)
        self.assertEqual(leave, {"type": "leave", "id": 1, "best-pts": 0})

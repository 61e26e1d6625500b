"""What the probe tests share: the fixtures, and the values that their programs pass."""
import support

HERE = support.FIXTURES / "probe"
COLOURS = [(-1, "COLOUR_NONE"), (0, "RED"), (1, "GREEN"), (7, "BLUE")]


def specs(program):
    return (HERE / f"{program.split('-O2')[0].split('-clang')[0]}.specs").read_text().splitlines()


def demo_values(i):
    """What probe-demo.c passes in round i. A pair is a value and its label."""
    bits = {"ready": i & 1, "kind": i & 7, "weight": 4095 - i, "delta": i % 16 - 8}
    return {
        "take_signed": {"s8": -128 + i, "s16": -300 * i, "s64": -2**57 + i,
                        "s32": -2**31 + i if i % 2 else 2**31 - 1 - i},
        "take_signed__return": {"arg1": -128 + i - 300 * i},
        "take_unsigned": {f"u{n}": 2**n - 1 - i for n in (8, 16, 32, 64)},
        "take_unsigned__return": {"arg1": 2**64 - 256},
        "take_pointers": {"text_s": f"text-{i}", "first": i, "label_string":
                          ["", "plain", "two words", 'quote" and \\', "héllo", ""][i % 6]},
        "take_misc": {"colour": COLOURS[i % 4], "flag": (i & 1, ["false", "true"][i & 1]),
                      "letter": (97 + i, f"'{chr(97 + i)}'"), "port": 8000 + i, "size": i << 32},
        "take_request": {"id": 1000 + i, "path": "/var/demo", "tag": "tag", "x": -i, "y": i * i,
                         "colour": COLOURS[i % 4], "sample1": -i, "next_id": 999 if i % 3 else 0},
        "request_bits": bits,
        "request_line": {"local": bits["weight"] * bits["delta"]},
        "take_many": dict(zip("abcdefgh", [1, 2, 3, 4, 5, 6, -i, 1000000 * i])),
    }


def corner_values(i):
    """The same for corners.c."""
    return {
        "take_pair": {"low": -i, "high": 300 + i, "other": -2**63 + i},
        "take_header": {"version": 4, "length": 1000000000 + i, "across": -200 + i,
                        "level": (-2, "LOW") if i else (3, "HIGH"),
                        "urgent": (i & 1, ["false", "true"][i & 1])},
        "take_sample": {"ratio": 0.5 * i, "mean": -1.25 * i, "cell": -i, "name": "abc",
                        "levels": ([-2, 3], "{LOW,HIGH}") if i else ([-2, -1], "{LOW,MIDDLE}"),
                        "word": 0xff80 + i, "byte": -128 + i, "wide": (2**63, "WIDE"),
                        "row": [-4, -5, -i], "rounds": i, "global": -1.25 * i},
        "take_sample__return": {"arg1": (3, "HIGH") if i else (-1, "MIDDLE")},
        "note": {"level": (-2, "LOW") if i else (-1, "MIDDLE"), "amount": -100 - i},
        "note_1": {"level": (3, "HIGH"), "amount": 7},
    }


class Case(support.Case):
    def sextant(self, *arguments, **options):
        """With a home of its own, so that the user's build-id cache plays no part."""
        home = {key: value for key, value in support.ENV.items() if key != "PERF_BUILDID_DIR"}
        return super().sextant(*arguments, **{"env": home | {"HOME": str(self.tmp)}} | options)

    def write(self, name, content):
        path = self.tmp / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def build(self, name, *arguments, compiler="gcc"):
        self.run_program(support.peer(compiler), "-g", "-o", self.tmp / name, *arguments)
        return self.tmp / name

    def text(self, event, *arguments, index=0):
        """The message of one event, without a probe's address."""
        return self.events("-e", event, *arguments)[index]["text"].split(") ", 1)[-1]

    def assert_values(self, events, values, rounds, without=()):
        """Every value is right, and a plain number is shown as one: in decimal, with no label."""
        for name in values(0).keys() - set(without):
            own = [event for event in events if event["name"].split(":")[-1] == name]
            self.assertEqual(len(own), rounds, name)
            for i, event in enumerate(own):
                for field, wanted in values(i)[name].items():
                    if field in without:
                        continue
                    value, label = wanted if isinstance(wanted, tuple) else (wanted, None)
                    where = f"{name}.{field} in round {i}"
                    self.assertEqual(event["fields"][field], value, where)
                    self.assertEqual(event["labels"].get(field), label, where)
                    if label or isinstance(value, int):
                        self.assertIn(f" {field}={label or value} ", event["text"] + " ", where)

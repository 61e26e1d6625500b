"""What the viewer's tests share: a running `sextant view`, and the tests in web/tests."""
import http.client
import json
import signal
import subprocess
import urllib.parse

import support

HANDOFF = support.FIXTURES / "view" / "handoff.txt"
CLOCK = support.FIXTURES / "view" / "clock.xml"
START = 1767370000_000000001  # of HANDOFF, which no double can hold
HISTOGRAM = "org.eclipse.tracecompass.internal.tmf.core.histogram.HistogramDataProvider"
WEB = support.PROJECT / "web"


def us(offset):
    return START + round(offset * 1000)


def over(start, end, columns=1):
    return {"requested_timerange": {"start": start, "end": end, "nbTimes": columns}}


class Server:
    def __init__(self, *words):
        self.process = subprocess.Popen([support.SEXTANT, "view", "--no-open", *map(str, words)],
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                        env=support.ENV, text=True)
        self.url = self.process.stdout.readline().strip()
        assert self.url, self.process.communicate()[1]
        self.parts = urllib.parse.urlsplit(self.url)
        found = self.call("experiments")
        self.experiment = found[0] if found else None
        self.outputs = {output["id"]: output for output in self.ask("outputs")} if found else {}

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        messages = self.process.communicate(timeout=30)[1]
        assert self.process.returncode == 0, messages

    def send(self, method, path, body=None, **headers):
        """A path that does not start with / counts from the secret."""
        connection = http.client.HTTPConnection(self.parts.netloc, timeout=60)
        try:
            connection.request(method, path if path[:1] == "/" else self.parts.path + path, body,
                               {name.replace("_", "-"): value for name, value in headers.items()})
            response = connection.getresponse()
            response.body = response.read()
            return response
        finally:
            connection.close()

    def call(self, path, parameters=None, status=200):
        body = None if parameters is None else json.dumps({"parameters": parameters})
        response = self.send("POST" if body else "GET", f"tsp/api/{path}", body)
        assert response.status == status, (response.status, response.body)
        return json.loads(response.body)

    def ask(self, path, parameters=None, status=200):
        return self.call(f"experiments/{self.experiment['UUID']}/{path}", parameters, status)

    def model(self, path, parameters):
        return self.ask(f"outputs/{path}", parameters)["model"]

    def rows(self, output):
        """The ids of an output's rows, by name; the last of equal names wins."""
        kind = "timeGraph" if self.outputs[output]["type"] == "TIME_GRAPH" else "XY"
        entries = self.model(f"{kind}/{output}/tree", {})["entries"]
        return {entry["labels"][0]: entry["id"] for entry in entries}

    def style_names(self, output):
        styles = self.model(f"{output}/style", {})["styles"]
        return [style["values"]["style-name"] for style in styles.values()]

    def lines(self, **parameters):
        """Rows of the table, each a list of its cells."""
        found = self.model("table/events/lines", {"requested_table_count": 100} | parameters)
        return [[cell["content"] for cell in line["cells"]] for line in found["lines"]]


class Case(support.Case):
    def serve(self, *words):
        server = Server(*words)
        self.addCleanup(server.stop)
        return server

    def node(self, name, **settings):
        """Run the tests of web/tests/NAME.ts."""
        if not (WEB / "node_modules").exists():
            support.missing("web/node_modules (npm ci --prefix web)")
        bundle = self.tmp / f"{name}.cjs"
        self.run_program(support.peer("esbuild"), WEB / "tests" / f"{name}.ts", "--bundle",
                         "--platform=node", "--packages=external", "--sourcemap=inline",
                         f"--outfile={bundle}")
        settings |= {"SEXTANT": support.SEXTANT, "NODE_PATH": WEB / "node_modules",
                     "FIXTURES": support.FIXTURES, "SCRATCH": self.tmp}
        done = subprocess.run([support.peer("node"), "--enable-source-maps", bundle], timeout=280,
                              env=support.ENV | {key: str(value) for key, value in settings.items()})
        self.assertEqual(done.returncode, 0)

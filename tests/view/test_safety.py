"""Who may talk to the server, and what it does with bad requests."""
import pathlib
import re

import support
import viewer
from viewer import HANDOFF, over, us


class Access(viewer.Case):
    def test_url_is_on_loopback_with_a_new_secret_each_time(self):
        first, second = self.serve(), self.serve()
        self.assertRegex(first.url, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        self.assertNotEqual(first.parts.path, second.parts.path)
        sockets = pathlib.Path(f"/proc/{first.process.pid}/net/tcp").read_text()
        self.assertEqual(re.findall(rf"(\w+):{first.parts.port:04X} 0+:0000 0A", sockets),
                         ["0100007F"])

    def test_nothing_is_served_without_the_whole_secret(self):
        server = self.serve(HANDOFF, "--secret", "open-sesame")
        self.assertEqual(server.send("GET", "/open-sesame/").status, 200)
        self.assertEqual(server.send("GET", "/open-sesame").getheader("Location"), "/open-sesame/")
        for path in ["/", "/main.js", "/tsp/api/health", "/open-sesam/", "/open-sesamee/",
                     "/OPEN-SESAME/", "/open-sesame/../main.js", "/open-sesame/other.js"]:
            response = server.send("GET", path)
            self.assertEqual(response.status, 404, path)
            self.assertNotIn(b"sesame", response.body)

    def test_foreign_hosts_and_origins_are_refused(self):
        server = self.serve()
        for host in ["example.test", "127.0.0.1.example.test", "localhost:80x", ""]:
            self.assertEqual(server.send("GET", "tsp/api/health", Host=host).status, 403, host)
        for origin in ["http://example.test", "null", "http://127.0.0.1:1", "vscode-webview://a/b"]:
            for method in ["GET", "POST", "OPTIONS"]:
                response = server.send(method, "tsp/api/traces", Origin=origin)
                self.assertEqual(response.status, 403, origin)
                self.assertIsNone(response.getheader("Access-Control-Allow-Origin"))

    def test_own_page_and_a_forwarded_port_are_allowed(self):
        server = self.serve()
        for host in [server.parts.netloc, "localhost:9000"]:
            response = server.send("GET", "tsp/api/health", Host=host, Origin=f"http://{host}")
            self.assertEqual(response.status, 200)

    def test_editor_passes_its_preflight(self):
        origin = "vscode-webview://0hq3vbs5c1"
        response = self.serve().send("OPTIONS", "tsp/api/traces", Origin=origin,
                                     Access_Control_Request_Method="POST")
        self.assertEqual(response.status, 200)
        self.assertEqual(response.headers.get_all("Access-Control-Allow-Origin"), [origin])
        self.assertEqual(response.getheader("Access-Control-Allow-Headers"), "Content-Type")

    def test_page_may_load_only_its_own_files(self):
        server = self.serve()
        for name, kind in [("", "text/html"), ("main.js", "javascript"), ("style.css", "text/css")]:
            response = server.send("GET", name)
            self.assertIn(kind, response.getheader("Content-Type"))
            self.assertIn("default-src 'self'", response.getheader("Content-Security-Policy"))
            self.assertEqual(response.getheader("Referrer-Policy"), "no-referrer")


class Options(viewer.Case):
    def test_wrong_options_fail_before_serving(self):
        for words, status, text in [
            (["--secret", "a/b"], 2, "letters, digits"),
            (["--secret", "x" * 129], 2, "1 to 128"),
            (["--port", "70000"], 2, "65535"),
            (["--xml", self.tmp / "none.xml"], 1, "none.xml"),
            ([self.tmp / "none.dat"], 1, "none.dat"),
            (["--port", self.serve().parts.port], 1, "--port 0"),
        ]:
            done = self.sextant("view", "--no-open", *words, status=status)
            self.assertIn(text, done.stderr)
            self.assertEqual(done.stdout, "")


class Requests(viewer.Case):
    def test_large_bodies_are_refused(self):
        server = self.serve()
        self.assertEqual(server.send("POST", "tsp/api/traces", Content_Length="1048577").status, 413)
        self.assertEqual(server.send("POST", "tsp/api/traces", b"{}".ljust(1 << 20)).status, 400)
        chunks = iter([b" " * (1 << 20), b"{}"])
        self.assertEqual(server.send("POST", "tsp/api/traces", chunks).status, 413)

    def test_bad_json_names_its_place(self):
        server = self.serve()
        for body in ['{"parameters":', "[" * 100000]:
            response = server.send("POST", "tsp/api/traces", body)
            self.assertEqual(response.status, 400)
            self.assertRegex(response.body, rb"not JSON.*at byte \d+")

    def test_only_stored_traces_can_be_opened(self):
        server = self.serve()
        (self.tmp / "text").write_text("no trace")
        for uri, status in [("-", 400), ("handoff.txt", 400), ("/dev/null", 404),
                            (str(self.tmp / "none"), 404), (str(self.tmp / "text"), 406), (5, 400)]:
            self.assertTrue(server.call("traces", {"uri": uri}, status)["title"], uri)
        self.assertEqual(server.call("traces"), [])

    def test_wrong_parameters_are_explained(self):
        server = self.serve(HANDOFF)
        states, lines = "timeGraph/threads/states", "table/events/lines"
        for path, parameters, status, text in [
            (states, {}, 400, "requested_timerange"),
            (states, over(us(2), us(1)), 400, "end after it"),
            (states, over(us(0), us(1), 32769), 400, "32768"),
            (states, over(us(0), 1.5), 400, "end: expected int"),
            (states, over(us(0), us(1)) | {"requested_items": ["1"]}, 400, "requested_items"),
            ("timeGraph/none/tree", {}, 404, "no such output"),
            ("timeGraph/threads/tooltip", {"requested_times": [1], "requested_items": [99]}, 404, "99"),
            (lines, {"requested_table_count": 100001}, 400, "100000"),
            (lines, {"requested_table_index": -1}, 400, "negative"),
            (lines, {"requested_table_column_ids": [7]}, 400, "columns 0 to 6"),
            (lines, {"filter": "prev_pid =="}, 400, "filter"),
            (lines, {"table_search_expressions": {"4": "(a{999}){999}"}}, 400, "cannot search"),
            (lines, {"table_search_expressions": {"4": "("}}, 400, "cannot search"),
        ]:
            self.assertIn(text, server.ask(f"outputs/{path}", parameters, status)["title"])

    def test_too_large_a_reply_is_refused(self):
        question = over(us(0), us(1000), 32768) | {"requested_items": [0] * 100000}
        reply = self.serve(HANDOFF).ask(f"outputs/XY/{viewer.HISTOGRAM}/xy", question, 400)
        self.assertIn("256 MB", reply["title"])

    def test_too_many_open_traces_are_refused(self):
        server = self.serve()
        for number in range(1025):
            (self.tmp / str(number)).symlink_to(HANDOFF)
            reply = server.call("traces", {"uri": str(self.tmp / str(number))},
                                200 if number < 1024 else 400)
        self.assertIn("1024", reply["title"])

    def test_extreme_times_are_answered(self):
        server = self.serve(HANDOFF)
        for start, end in [(-2**63, 2**63 - 1), (2**63 - 2, 2**63 - 1), (-2**63, -2**63), (0, 0)]:
            for compact in [False, True]:
                question = over(start, end, 1000) | {"requested_items": [-1, 0, 1, 2, 2**40],
                                                     "compact": compact}
                self.assertEqual(len(server.model("timeGraph/threads/states", question)["rows"]), 2)
                self.assertEqual(len(server.model("XY/usage/xy", question)["series"]), 3)
                self.assertIn("Events", server.model("threads/annotations", question)["annotations"])


if __name__ == "__main__":
    support.main()

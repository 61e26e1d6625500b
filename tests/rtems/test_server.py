"""Reading from a record server, played by a thread on the loopback interface."""
import json
import signal
import socket
import subprocess
import threading
import time

import records
import support

TIMES = list(range(10**9, 10**9 + 20000, 100))
DATA = bytes(records.Stream().cpu().uptime(10**9).marks(*TIMES).data)


class Server(records.Case):
    def serve(self, data, stays=False, port=0):
        """Returns the URL. self.sent is set once the data is out."""
        listener = socket.create_server(("127.0.0.1", port))
        self.sent, finished = threading.Event(), threading.Event()

        def run():
            with listener, listener.accept()[0] as connection:
                for at in range(0, len(data), 333):
                    connection.sendall(data[at:at + 333])
                self.sent.set()
                if stays:
                    finished.wait()

        threading.Thread(target=run, daemon=True).start()
        self.addCleanup(finished.set)
        return f"tcp://127.0.0.1:{listener.getsockname()[1]}"

    def marks(self, *arguments, **options):
        return [e["ts"] for e in self.events(*arguments, "-e", "USER_0", **options)]

    def test_reads_until_the_server_closes(self):
        self.assertEqual(self.marks(self.serve(DATA)), TIMES)
        self.assertEqual(self.marks(self.serve(DATA[:-2]), status=3), TIMES[:-1])

    def test_default_port(self):
        try:
            self.serve(DATA, port=1234)
        except OSError:
            self.skipTest("port 1234 is in use")
        self.assertEqual(self.marks("tcp://127.0.0.1"), TIMES)

    def test_duration_may_end_inside_an_item(self):
        self.assertEqual(self.marks(self.serve(DATA[:-2], stays=True), "--duration", "700ms"), TIMES[:-1])

    def interrupt(self, *arguments):
        command = [support.SEXTANT, *arguments, self.serve(DATA, stays=True)]
        with subprocess.Popen(command, stdout=subprocess.PIPE,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
            self.assertTrue(self.sent.wait(30))
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            output = process.communicate(timeout=30)[0]
        self.assertEqual(process.returncode, 0)
        return output

    def test_interrupt_ends_the_capture_only(self):
        output = self.interrupt("print", "--format", "jsonl", "-e", "USER_0")
        self.assertEqual([json.loads(line)["ts"] for line in output.splitlines()], TIMES)

    def test_interrupted_capture_converts_to_a_whole_trace(self):
        self.interrupt("convert", "-o", self.tmp / "out")
        self.assertEqual(self.marks(self.tmp / "out"), TIMES)

    def test_other_server_is_refused_at_once(self):
        url = self.serve(b"220 some other service is ready\r\n", stays=True)
        self.assertIn("no record format", self.sextant("print", url, status=1).stderr)

    def test_silent_server(self):
        self.assertIn("sent nothing", self.sextant("print", self.serve(b""), status=1).stderr)

    def test_port_that_does_not_listen(self):
        with socket.socket() as ours:
            ours.bind(("127.0.0.1", 0))
            message = self.sextant("print", f"tcp://127.0.0.1:{ours.getsockname()[1]}", status=1).stderr
        self.assertIn("Connection refused", message)

    def test_malformed_addresses(self):
        with socket.socket() as ours:
            ours.bind(("127.0.0.1", 0))
            port = ours.getsockname()[1]
            for address in ("", f":{port}", f"127.0.0.1:{port}x", f"127.0.0.1:{port + 65536}", f"[127.0.0.1:{port}"):
                self.assertIn("expected tcp://HOST", self.sextant("print", f"tcp://{address}", status=2).stderr)


support.main()

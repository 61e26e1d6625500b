"""The page in Chromium, through Playwright: web/tests/page.ts and tracers.ts."""
import json

import support
import viewer


class Page(viewer.Case):
    def test_features(self):
        self.node("page", CHROMIUM=support.peer("chromium"))

    def test_each_tracer(self):
        recordings = [
            ([support.case("perf/perf-sched") / "perf.data"], "sched_switch"),
            ([support.case("ftrace/dat-v7") / "trace.dat"], "irq_handler_*"),
            ([support.case("lttng/lttng-kernel-ust") / "lttng"], "*:*"),
            ([support.FIXTURES / "rtems" / "server.bin"], "THREAD_SWITCH_IN"),
        ]
        self.node("tracers", CHROMIUM=support.peer("chromium"),
                  RECORDINGS=json.dumps(recordings, default=str))


if __name__ == "__main__":
    support.main()

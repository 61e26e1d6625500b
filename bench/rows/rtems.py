"""Converting RTEMS records. RTEMS_RECORD_LTTNG names the peer, from trace/record in rtems-tools."""
import os

from harness import Bench


def rows(bench: Bench) -> None:
    if not bench.wants("convert RTEMS records"):
        return
    path = bench.rtems_records()
    peer = os.environ.get("RTEMS_RECORD_LTTNG", "")
    # The peer writes into the folder that it runs in.
    command = ["sh", "-c", 'mkdir "$0" && cd "$0" && exec "$1" "$2"', bench.out, os.path.abspath(peer), path]
    bench.row("convert RTEMS records", ["convert", path, "-o", bench.out], command if peer else None,
              "rtems-record-lttng", target=2, megabytes=100)

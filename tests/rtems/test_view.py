"""Threads and interrupts as LTTng's events."""
import re

import records
import support
from records import IDLE, TASK, Stream

OTHER = TASK + 1
LONG = "a-name-of-more-than-16-bytes"


def start(**options):
    return Stream(threads=[(IDLE, "IDLE"), (TASK, "UI1 ")], **options).cpu().uptime(1000)


def lifetime():
    stream = start().switch(1010, IDLE, TASK).create(1020, OTHER, "first").switch(1030, TASK, OTHER)
    stream.put("THREAD_ID", OTHER, 0).text("THREAD_NAME", LONG)
    stream.put("THREAD_TERMINATE", OTHER, 1040).switch(1050, OTHER, TASK).put("THREAD_DELETE", OTHER, 1060)
    return stream.create(1070, OTHER, "second").switch(1080, TASK, OTHER).switch(1090, OTHER, IDLE)


class View(records.Case):
    def view(self, stream, glob, *options):
        return [(e["name"], *e["fields"].values())
                for e in self.events(self.save(stream), "--names", "lttng", "-e", glob, *options)]

    def test_life_of_a_thread_id(self):
        self.assertEqual(self.view(lifetime(), "sched_*"), [
            ("sched_switch", "IDLE/0", 0, 0, 0, "UI1 ", TASK, 0),
            ("sched_process_fork", "UI1 ", TASK, TASK, "first", OTHER, OTHER),
            ("sched_switch", "UI1 ", TASK, 0, 0, "first", OTHER, 0),
            ("sched_process_exec", LONG, OTHER, OTHER),
            ("sched_process_exit", LONG, OTHER, 0),
            ("sched_switch", LONG, OTHER, 0, 16, "UI1 ", TASK, 0),
            ("sched_process_free", LONG, OTHER, 0),
            ("sched_process_fork", "UI1 ", TASK, TASK, "second", OTHER, OTHER),
            ("sched_switch", "UI1 ", TASK, 0, 0, "second", OTHER, 0),
            ("sched_switch", "second", OTHER, 0, 0, "IDLE/0", 0, 0)])

    def test_name_that_arrives_after_its_use(self):
        stream = start(cpus=2).switch(2000, IDLE, OTHER).cpu(1).uptime(1000).create(1500, OTHER, "late")
        self.assertEqual(self.view(stream, "sched_switch")[0][5], "late")

    def test_name_past_the_limit_is_cut(self):
        self.assertEqual(self.view(start().create(1010, OTHER, "n" * 300), "sched_process_fork")[0][4], "n" * 255)

    def test_unnamed_thread_does_not_inherit(self):
        stream = lifetime().create(1100, OTHER, "").switch(1110, IDLE, OTHER)
        self.assertEqual(self.view(stream, "sched_switch")[-1][5], "")

    def test_items_that_match_no_linux_event_keep_their_names(self):
        stream = start().create(1010, IDLE, "IDLE").put("THREAD_ID", TASK)
        self.assertEqual(self.view(stream, "THREAD_*"), [("THREAD_CREATE", IDLE), ("THREAD_ID", TASK)])

    def test_switch_cut_by_a_loss_has_no_previous_thread(self):
        stream = start().switch(1010, IDLE, TASK).cpu(lost=7).put("THREAD_SWITCH_IN", IDLE, 1500).uptime(1600)
        self.assertEqual(self.view(stream, "sched_switch")[1][1:3], ("", -1))

    def test_interrupts(self):
        for order in "<>":
            stream = start(bits=64, order=order).put("INTERRUPT_ENTRY", 27, 1010).put("INTERRUPT_EXIT", 27, 1020)
            self.assertEqual(self.view(stream, "irq_*"), [("irq_handler_entry", 27, ""), ("irq_handler_exit", 27, 1)])

    def test_addresses_are_named_from_debuginfo(self):
        source, program = self.save(b"int twice(int x) { return 2 * x; }\n", "app.c"), self.tmp / "app.exe"
        self.run_program(support.peer("cc"), "-static", "-nostdlib", "-Wl,-e,twice", source, "-o", program)
        address = int(re.search(r"(\w+) T twice", self.run_program(support.peer("nm"), program).stdout)[1], 16)
        stream = start().put("CALLER", address + 4, 1010).put("FUNCTION_ENTRY", address, 1010).put("CALLER", 16, 1020)
        self.assertEqual(self.view(stream, "CALLER,FUNCTION_*", "--debuginfo", program), [
            ("CALLER", address + 4, "twice+0x4"), ("FUNCTION_ENTRY", address, "twice"), ("CALLER", 16, "")])
        event, = self.events(self.save(stream), "-e", "FUNCTION_ENTRY", "--debuginfo", program)
        self.assertEqual(event["labels"], {"data": "twice"})

    def dumped(self, stream, *options):
        return [(row[1], row[4]) for row in self.view(stream, "lttng_statedump_process_state", *options)]

    def test_state_dump_has_the_threads_of_its_time(self):
        self.assertEqual(self.dumped(lifetime()), [(TASK, "UI1 ")])
        self.assertEqual(self.dumped(lifetime(), "--begin", "0.000001025"), [(TASK, "UI1 "), (OTHER, "first")])
        self.assertEqual(self.dumped(lifetime(), "--begin", "0.000001065"), [(TASK, "UI1 ")])

    def test_list_of_a_fatal_dump_does_not_name_an_earlier_thread(self):
        stream = start().switch(1010, TASK, IDLE).put("THREAD_DELETE", TASK, 1020).create(1030, TASK, "UI1 ")
        self.assertEqual(self.view(stream, "sched_switch")[0][1], "UI1 ")
        self.assertEqual(self.view(stream.put("FATAL_SOURCE", 5, 1040), "sched_switch")[0][1], "")


support.main()

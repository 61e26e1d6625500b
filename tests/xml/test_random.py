"""Seeded random machines, and randomly edited files."""
import copy
import random
import subprocess
from xml.etree import ElementTree

import support
from kit import *
from test_patterns import SAME


class Shortcuts(Case):
    """Finding scenarios by key, timer and guard must give what trying each one gives."""

    def logic(self, rng, depth=0):
        if depth < 2 and rng.random() < 0.5:
            return tag(rng.choice(["and", "or"]), *(self.logic(rng, depth + 1) for _ in range(2)))
        return rng.choice([
            SAME, SAME, condition(field("text"), query("#CurrentScenario/text")),
            condition(query("#CurrentScenario/text"), field("key")),
            condition(field("key"), value("long", 1), rng.choice(["eq", "gt"])),
            condition(query("Turn"), field("key")),
            elapsed(rng.choice(["less", "more", "equal"]), rng.choice(["s1", "s2"]), rng.randrange(12))])

    def machine(self, seed, wrap):
        rng = random.Random(seed)
        tests = [test(f"t{i}", wrap(self.logic(rng))) for i in range(4)]
        actions = [tag("action", change("#CurrentScenario/key", field("key")),
                       change("#CurrentScenario/text", field("text")), id="keep"),
                   tag("action", change("Turn", field("key")), segment("s"), id="report")]
        states = [state(name, *(dict(event=rng.choice("ab*"), target=rng.choice(["s1", "s2", "done"]),
                                     cond=":".join(rng.sample(["t0", "t1", "t2", "t3"], rng.choice([1, 1, 2]))),
                                     action=rng.choice(["keep", "report"])) for _ in range(3)))
                  for name in ("s1", "s2")]
        return pattern(*tests, *actions, tag(
            "fsm", state("s0", dict(event="a", target="s1", action="keep")), *states, tag("final", id="done"),
            id="f", consuming=rng.choice(["true", "false"])))

    def test_random_machines(self):
        rng = random.Random(0)
        trace = self.trace(*(event(3 * n + rng.randrange(4), rng.choice("ab"), key=rng.randrange(5),
                                   text=rng.choice(["1", "2", "x"])) for n in range(300)))
        never = condition(query("#CurrentScenario/nothing"), value("long", 0), "lt")
        for seed in range(60):
            quick = self.rows(trace, self.xml(self.machine(seed, str)))
            # Nothing under a <not> narrows the search.
            slow = self.rows(trace, self.xml(self.machine(seed, lambda x: tag("not", tag("or", tag("not", x), never)))))
            self.assertGreater(len(quick), 50)
            self.assertTrue(quick == slow, seed)


def edited(root, rng):
    """A copy with a few elements removed or copied, or attributes taken from elsewhere."""
    root = copy.deepcopy(root)
    for _ in range(rng.randint(1, 3)):
        nodes = list(root.iter())
        node, other = rng.choice(nodes), rng.choice(nodes[1:])
        kind = rng.randrange(4)
        if kind == 0 and len(node):
            node.remove(rng.choice(node))
        elif kind == 1:
            rng.choice([n for n in nodes if n.find(other.tag) is not None]).append(copy.deepcopy(other))
        elif node.attrib:
            name = rng.choice(sorted(node.attrib))
            rng.choice([n for n in nodes if n.tag == node.tag]).set(name, node.get(name) if kind == 2 else "")
    return ElementTree.tostring(root)


class Edits(Case):
    def test_an_edited_file_runs_or_is_refused_with_its_place(self):
        root = ElementTree.parse(support.FIXTURES / "xml/everything.xml").getroot()
        rng, file, statuses = random.Random(0), self.tmp / "a.xml", set()
        for _ in range(150):
            file.write_bytes(edited(root, rng))
            done = subprocess.run([support.SEXTANT, "sql", "select 1", support.PROJECT / "examples/softirqs.txt",
                                   "--xml", file], capture_output=True, text=True, timeout=60)
            statuses.add(done.returncode)
            if done.returncode:
                self.assertRegex(done.stderr, r"^sextant: \S+a.xml:\d+:\d+: ", file.read_text())
        self.assertEqual(statuses, {0, 1})


if __name__ == "__main__":
    support.main()
